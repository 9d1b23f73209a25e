// The folders in which clients keep their settings.

import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const inHome = (path: string): string => join(homedir(), path);
export const inXdg = (path: string): string => join(process.env.XDG_CONFIG_HOME || inHome('.config'), path);

export function inApplicationData(path: string): string {
  if (process.platform === 'darwin') return inHome(join('Library/Application Support', path));
  return process.env.APPDATA ? join(process.env.APPDATA, path) : inXdg(path);
}

export const inEveryConfigFolder = (...paths: string[]): string[] =>
  paths.flatMap((path) => [inHome(join('.config', path)), inXdg(path), inApplicationData(path)]);

export const claudeStateFile = (): string => join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
export const inClaudeFolder = (path: string): string => join(process.env.CLAUDE_CONFIG_DIR || inHome('.claude'), path);
export const inCodexFolder = (path: string): string => join(process.env.CODEX_HOME || inHome('.codex'), path);
export const inCopilotFolder = (path: string): string => join(process.env.COPILOT_HOME || inHome('.copilot'), path);
export const inGeminiFolder = (path: string): string => join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', path);

/** The path of `name` in each folder that `parent` holds. */
export function inEachFolderOf(parent: string, name: string): string[] {
  return existsSync(parent) ? readdirSync(parent).map((folder) => join(parent, folder, name)) : [];
}
