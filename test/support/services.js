import { openServices } from '../../src/app/services.js';
import { StderrLogger } from '../../src/system/log.js';
import { Redactor } from '../../src/system/redactor.js';

/** The services of a toolpier instance, for a test that runs a part of one in its own process. */
export function testServices() {
  const redactor = new Redactor();
  return openServices(undefined, { log: new StderrLogger(redactor), redactor });
}
