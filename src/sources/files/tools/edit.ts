import { constants } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as z from 'zod';
import { ToolError } from '../../../core/errors.js';
import { replaceContent } from '../../../system/atomic-write.js';
import { readWhole, withFileAt } from '../../../system/disk/open-file.js';
import { inTurn } from '../disk/queue.js';
import { sweepBeside } from '../disk/remove.js';
import { checkUnchanged } from '../disk/write.js';
import { hunksOf } from '../edit/hunks.js';
import { type Edit, EditProblem, NotFound, replacementsFor } from '../edit/match.js';
import { nearestMatch } from '../edit/nearest.js';
import { growthOf, Revision } from '../edit/revision.js';
import { type Units, unitsOf } from '../edit/units.js';
import { encodingOf } from '../text/encoding.js';
import { definePathTool, path } from './path-tool.js';
import { storableText } from './write.js';

const MAX_FILE_BYTES = 64 << 20;
const MAX_EDITED_BYTES = 2 * MAX_FILE_BYTES;
const MAX_EDITS = 1000;

export const editFile = definePathTool({
  name: 'edit_file',
  description: 'Replace text in a file, and show the diff. The edits apply in order, all or none.',
  effect: 'destructive',
  access: 'write',
  input: z.object({
    path,
    edits: z
      .array(
        z.strictObject({
          oldText: storableText.describe('Must match one place, unless replaceAll'),
          newText: storableText,
          replaceAll: z.boolean().nullish(),
        }),
      )
      .min(1)
      .max(MAX_EDITS),
    replaceAll: z.boolean().default(false).describe('For every edit'),
    dryRun: z.boolean().default(false).describe('Only show the diff'),
    encoding: z.string().optional(),
  }),
  run: (real, { path, edits, replaceAll, dryRun, encoding }, { signal }) =>
    inTurn([real], signal, () =>
      withFileAt(real, dryRun ? constants.O_RDONLY : constants.O_RDWR, async (file, entry) => {
        const units = await unitsOf(await encodingOf(file.handle, encoding));
        const content = units.read(await readWhole(file, MAX_FILE_BYTES, 'Change it with a program such as sed.'));
        const mark = content.startsWith(units.byteOrderMark) ? units.byteOrderMark : '';
        const revision = new Revision(content.slice(mark.length));
        for (const [index, edit] of edits.entries()) {
          if (index > 0) await nextTurn(undefined, { signal });
          const which = edits.length > 1 ? ` of edit ${index + 1}` : '';
          const withDefault = { ...edit, replaceAll: edit.replaceAll ?? replaceAll };
          applyEdit(revision, withDefault, units, `${path}: oldText${which}`);
        }
        const bytes = units.write(mark + revision.text);
        const diff = fencedDiff(path, revision, units);
        if (dryRun || revision.text === revision.original) return diff;
        await sweepBeside(real, entry);
        await replaceContent(entry, file, bytes, () => checkUnchanged(entry, file.stats, signal));
        return diff;
      }),
    ),
});

function applyEdit(revision: Revision, edit: Edit, units: Units, subject: string): void {
  const inUnits = { ...edit, oldText: units.fromText(edit.oldText), newText: units.fromText(edit.newText) };
  try {
    const replacements = replacementsFor(revision.text, inUnits);
    const growth = replacements.reduce((sum, replacement) => sum + growthOf(replacement), 0);
    if (revision.text.length + growth > MAX_EDITED_BYTES)
      throw new EditProblem(`would make the file larger than ${MAX_EDITED_BYTES >> 20} MiB. Add less text.`);
    revision.apply(replacements);
  } catch (error) {
    if (!(error instanceof EditProblem)) throw error;
    const mayBeEncoding = /\P{ASCII}/u.test(edit.oldText) && units.toText(revision.text).damaged;
    const hint = mayBeEncoding ? ' The file is not UTF-8: pass its encoding.' : '';
    const nearest = error instanceof NotFound ? nearestMatch(units.toText(revision.text).text, edit.oldText) : '';
    throw new ToolError(`Nothing was changed in ${subject} ${error.message}${hint}${nearest}`);
  }
}

function fencedDiff(path: string, revision: Revision, units: Units): string {
  const { text, damaged } = units.toText(hunksOf(revision));
  const diff = `Index: ${path}\n${'='.repeat(67)}\n--- ${path}\toriginal\n+++ ${path}\tmodified\n${text}`;
  const innerFences = diff.match(/`{3,}/g) ?? [];
  const fence = '`'.repeat(innerFences.reduce((most, { length }) => Math.max(most, length + 1), 3));
  const note = damaged ? '[Bytes that do not decode are shown as \uFFFD here. In the file they are unchanged.]' : '';
  return `${fence}diff\n${diff}${fence}\n\n${text === '' ? 'The edits change nothing.' : note}`;
}
