// What `toolpier check` says of the projects. No entry of one that does not apply is filled in or started.

import { statSync } from 'node:fs';
import { realPathOf } from '../config/projects.js';
import type { ProjectSettings, Settings } from '../config/settings.js';
import { toolsInFile } from '../config/tools-in-file.js';
import { messageOf } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import { canReachNow } from '../system/paths/reach.js';

export interface ProjectReport {
  folder: string;
  applies: boolean;
  profile: string | undefined;
  /** The names of its servers and commands, without those that it turns off. */
  entries: string[];
  faults: string[];
  notes: string[];
}

export function projectReports({ projects, applied = [] }: Settings, log: Logger): ProjectReport[] {
  return projects.map((project) => {
    const folder = realPathOf(project.folder);
    const applies = applied.some((other) => other.folder === folder);
    return {
      folder,
      applies,
      profile: project.profile,
      entries: [...project.entries].flatMap(([name, read]) => (read ? name : [])),
      faults: applies ? [] : faultsOfToolsFiles(project, log),
      notes: isFolder(folder) ? [] : ['There is no such folder, so the project applies nowhere. Correct its path.'],
    };
  });
}

function faultsOfToolsFiles({ toolsFiles }: ProjectSettings, log: Logger): string[] {
  return toolsFiles.flatMap((file) => {
    try {
      toolsInFile(file, log);
      return [];
    } catch (error) {
      return messageOf(error);
    }
  });
}

function isFolder(path: string): boolean {
  try {
    return canReachNow(path) && statSync(path).isDirectory();
  } catch {
    return false;
  }
}
