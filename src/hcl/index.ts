export * from './body.js';
export { isIdentifier } from './characters.js';
export { jsonTemplate, parseJsonFile } from './json.js';
export { parseExpression, parseFile, parseTemplate } from './parse.js';
export * from './static.js';
export * from './syntax.js';
export * from './uses.js';
