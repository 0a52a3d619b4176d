export * from './body.js';
export { isIdentifier } from './characters.js';
export { formatSource } from './format/index.js';
export { jsonTemplate, parseJsonFile } from './json.js';
export { parseExpression, parseFile, parseTemplate } from './parse.js';
export { quoteString, renderValue } from './render.js';
export * from './static.js';
export * from './syntax.js';
export * from './uses.js';
