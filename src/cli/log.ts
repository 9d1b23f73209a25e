// The command line runs one toolpier instance, so this is the only log that belongs to the process.
export { log } from '../system/log.js';
export { processRedactor as redactor } from '../system/redactor.js';
