export * from './client.js';
export * from './connection.js';
export { ApiError, answered, appPath } from './http.js';
