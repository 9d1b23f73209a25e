import { InstanceDiagnostics } from '../../src/app/diagnostics.js';
import { openServices } from '../../src/system/services.js';

/** The services of a toolpier instance, for a test that runs a part of one in its own process. */
export const testServices = () => openServices(undefined, new InstanceDiagnostics(), process.cwd());
