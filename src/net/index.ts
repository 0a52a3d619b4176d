export { type HttpRequest, redactUrl, request } from './request.js';
