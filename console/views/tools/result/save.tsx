import type { ComponentChildren, JSX } from 'preact';
import { Action } from '../../../parts.js';

const KEPT_MS = 60_000;

interface SaveProps {
  name: string;
  content(): BlobPart;
  children: ComponentChildren;
}

/** A button that downloads something as a file. */
export function Save({ name, content, children }: SaveProps): JSX.Element {
  async function save(): Promise<void> {
    // With the type that a tool names, the browser could open the file as a page of this origin.
    const href = URL.createObjectURL(new Blob([content()], { type: 'application/octet-stream' }));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  }
  return <Action run={save}>{children}</Action>;
}
