import type { Settings } from '../config/settings.js';
import { declareProxyPasswords } from '../system/http/proxies.js';
import { StderrLogger } from '../system/log.js';
import { Redactor } from '../system/redactor.js';
import type { Diagnostics } from '../system/services.js';

/** The log and the secrets of one instance. */
export class InstanceDiagnostics implements Diagnostics {
  readonly redactor = new Redactor();
  readonly log = new StderrLogger(this.redactor);

  constructor() {
    declareProxyPasswords(this.redactor);
  }

  /** Reads an instance's first settings, and logs in their format from the first warning on. */
  read(read: (diagnostics: Diagnostics) => Settings): Settings {
    const warnings: string[] = [];
    try {
      const settings = read({ redactor: this.redactor, log: { ...this.log, warn: (text) => warnings.push(text) } });
      this.log.format = settings.logFormat;
      return settings;
    } finally {
      for (const warning of warnings) this.log.warn(warning);
    }
  }
}
