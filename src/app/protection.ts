import { CLIENTS, LEGACY_BACKUP_SUFFIX } from '../client-apps/client-apps.js';
import type { Settings } from '../config/settings.js';
import type { Logger } from '../core/logger.js';
import { auditFiles } from '../gateway/audit/log.js';
import { stateFolder } from '../system/paths/folders.js';
import { ProtectedPaths } from '../system/paths/protected-paths.js';
import { isWithin } from '../system/paths/real-path.js';

/** The paths that no tool may write under these settings. */
export function protectionFor({ audit, ownFiles, files }: Settings, log: Logger): ProtectedPaths {
  return new ProtectedPaths({
    secretFiles: audit ? auditFiles(audit).filter((file) => !isWithin(file, stateFolder())) : [],
    ownFiles,
    clientFiles: {
      names: CLIENTS.flatMap((app) => app.protectedNames ?? []),
      places: CLIENTS.flatMap((app) => app.protectedPlaces?.() ?? []),
      backupSuffix: LEGACY_BACKUP_SUFFIX,
    },
    unprotect: files ? files.unprotect : [],
    log,
  });
}
