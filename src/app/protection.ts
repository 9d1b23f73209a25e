import { LEGACY_BACKUP_SUFFIX, protectedClientFiles } from '../client-apps/client-apps.js';
import type { Settings } from '../config/settings.js';
import type { Logger } from '../core/logger.js';
import { auditFiles } from '../gateway/audit/files.js';
import { stateFolder } from '../system/paths/folders.js';
import { ProtectedPaths } from '../system/paths/protected-paths.js';
import { isWithin } from '../system/paths/real-path.js';

/** The paths that no tool may write under these settings. */
export function protectionFor(settings: Settings, log: Logger): ProtectedPaths {
  const { audit, ownFiles } = settings;
  const { files } = settings.replaced ?? settings;
  return new ProtectedPaths({
    secretFiles: audit ? auditFiles(audit).filter((file) => !isWithin(file, stateFolder())) : [],
    ownFiles,
    clientFiles: { ...protectedClientFiles(), backupSuffix: LEGACY_BACKUP_SUFFIX },
    unprotect: files ? files.unprotect : [],
    log,
  });
}
