import { expect } from 'vitest';
import { test } from './support.js';

const server = { command: 'x' };

test("a project's profile must exist", ({ config }) => {
  const written = { profiles: { careful: {} }, projects: { '/p': { profile: 'carefull' } } };
  expect(config.errors(written)[0]).toMatch(/no profile "carefull".*careful/);
});

test('an unknown key of a project is an error, since it may be meant as a safeguard', ({ config }) => {
  const written = { mcpServers: {}, projects: { '/p': { mcpServers: { server }, deny: ['*'] } } };
  expect(config.errors(written)[0]).toMatch(/deny: unknown key/);
});

test('a project with a profile must have a folder that can be filled in', ({ config }) => {
  expect(config.errors({ projects: { '${UNSET}/p': { profile: 'default' } } })[0]).toMatch(/UNSET is not set/);
});

test('a project without a profile is left out if its folder cannot be filled in', ({ config }) => {
  expect(config.read({ projects: { '${UNSET}/p': { mcpServers: { server } } } }).projects).toEqual([]);
});

test("the projects in a copy of a client's file are ignored", ({ config }) => {
  expect(
    config.read({ mcpServers: {}, projects: { '/p': { allowedTools: [], mcpServers: { server } } } }).projects,
  ).toEqual([]);
});

test('a near miss of "projects" beside mcpServers still loads', ({ config }) => {
  expect(config.read({ mcpServers: { server }, project: 'acme' }).servers).toHaveLength(1);
});

test("the projects of Claude Code's own file are ignored, with a warning", ({ config }) => {
  const settings = config.read({ mcpServers: {}, projects: { '/p': { mcpServers: { server } } } }, '.claude.json');
  expect([settings.projects, config.warnings()]).toEqual([[], expect.stringContaining('projects')]);
});

test('a file in the format of mcp-config.json may keep a "projects" of its own', ({ config }) => {
  expect(config.read({ port: '4000', projects: ['a'] }).http.port).toBe(4000);
});
