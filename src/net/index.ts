// HTTP requests, with proxies and trusted certificates handled as Go programs handle them.
export { type Arrival, confineRedirects, requestFollowing } from './redirect.js';
export { type HttpRequest, redactUrl, request, shownUrl, writtenPath } from './request.js';
export { trustByDefault, trustedCertificates } from './trust.js';
