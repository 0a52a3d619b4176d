export { type HttpRequest, redactUrl, request } from './request.js';
export { trustByDefault, trustedCertificates } from './trust.js';
