export { summaryMessage, testMessages } from './json.js';
export { junitXml } from './junit.js';
export { fileLine, renderDetail, renderLeftovers, runLine, summaryLine } from './text.js';
