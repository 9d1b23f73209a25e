// What the file tools give a script.
import * as z from 'zod';
import { defineData } from '../../../core/data.js';

const entry = () => ({ name: z.string(), type: z.enum(['file', 'directory']) });

export const typeOf = (isFolder: boolean): 'file' | 'directory' => (isFolder ? 'directory' : 'file');

export interface TreeEntry {
  name: string;
  type: 'file' | 'directory';
  children?: TreeEntry[] | undefined;
}

export const listingData = defineData(() => z.object({ entries: z.array(z.object(entry())) }));

export const sizedListingData = defineData(() =>
  z.object({ entries: z.array(z.object({ ...entry(), size: z.number().describe('Bytes; 0 for a directory') })) }),
);

export const treeData = defineData(() => {
  const branch: z.ZodType<TreeEntry> = z.object({
    ...entry(),
    get children() {
      return z.array(branch).optional();
    },
  });
  return z.object({ entries: z.array(branch) });
});

export const pathsData = defineData(() => z.object({ paths: z.array(z.string()) }));

export const grepData = defineData(() =>
  z.object({
    files: z.array(z.string()),
    matches: z
      .array(z.object({ path: z.string(), line: z.number(), text: z.string(), isContext: z.literal(true).optional() }))
      .describe('Empty with namesOnly'),
  }),
);

export const filesData = defineData(() =>
  z.object({
    files: z.array(z.object({ path: z.string(), text: z.string().optional(), error: z.string().optional() })),
  }),
);

export const infoData = defineData(() =>
  z.object({
    size: z.number(),
    created: z.string(),
    modified: z.string().describe('ISO 8601, UTC'),
    accessed: z.string(),
    isDirectory: z.boolean(),
    isFile: z.boolean(),
    permissions: z.string(),
    hardLinks: z.number(),
  }),
);

export const rootsData = defineData(() =>
  z.object({ directories: z.array(z.object({ path: z.string(), isReadOnly: z.boolean() })) }),
);
