// Claude Code's own file has `projects` too. They come with trust and rules that toolpier does not read there.

import { basename } from 'node:path';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { areForeignApis } from './foreign-apis.js';

const CLIENT_FILE_NAME = '.claude.json';
const CLIENT_KEYS = [
  'numStartups',
  'userID',
  'firstStartTime',
  'hasCompletedOnboarding',
  'oauthAccount',
  'installMethod',
];
const CLIENT_PROJECT_KEYS = [
  'allowedTools',
  'history',
  'mcpContextUris',
  'hasTrustDialogAccepted',
  'enabledMcpjsonServers',
  'disabledMcpjsonServers',
  'disabledMcpServers',
];

/** Whether the config's `projects` were written for another program. A copy of a client's file is known by its keys. */
export function hasForeignProjects(config: JsonObject, fileName: string): boolean {
  if (config.projects === undefined) return false;
  if (basename(fileName) === CLIENT_FILE_NAME) return true;
  if (!isJsonObject(config.projects)) return 'mcpServers' in config;
  const projects = Object.values(config.projects);
  const keys = new Set(projects.filter(isJsonObject).flatMap(Object.keys));
  if (keys.has('profile') || keys.has('commands')) return false;
  if (CLIENT_KEYS.some((key) => key in config) || CLIENT_PROJECT_KEYS.some((key) => keys.has(key))) return true;
  if (projects.some((project) => isJsonObject(project) && project.apis && !areForeignApis(project.apis))) return false;
  const isEmpty = keys.size === 0 && projects.every(isJsonObject);
  return 'mcpServers' in config && !keys.has('mcpServers') && !isEmpty;
}
