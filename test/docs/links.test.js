import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { PAGES, ROOT, readPage, withoutBlocks } from './manual.js';

/** The anchors that GitHub gives to a page's headings. A repeated heading gets a number. */
function anchorsOf(markdown) {
  const seen = new Map();
  return [...withoutBlocks(markdown).matchAll(/^#+ (.+)$/gm)].map(([, heading]) => {
    const anchor = heading
      .replace(/\]\([^)]*\)/g, '')
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
    const earlier = seen.get(anchor) ?? 0;
    seen.set(anchor, earlier + 1);
    return earlier === 0 ? anchor : `${anchor}-${earlier}`;
  });
}

function relativeLinksOf(markdown) {
  const prose = withoutBlocks(markdown).replace(/`[^`\n]*`/g, 'code');
  return [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)|(?:href|src|srcset)="([^"]+)"|^\[[^\]]+\]: (\S+)/gm)]
    .map(([, inline, html, reference]) => inline ?? html ?? reference)
    .filter((link) => !/^[a-z]+:/.test(link));
}

function resolves(page, link) {
  const [path, anchor] = link.split('#');
  const target = path === '' ? resolve(ROOT, page) : resolve(ROOT, dirname(page), decodeURI(path));
  return existsSync(target) && (anchor === undefined || anchorsOf(readPage(target)).includes(anchor));
}

test.each(PAGES)('every relative link and anchor in %s resolves', (page) => {
  expect(relativeLinksOf(readPage(page)).filter((link) => !resolves(page, link))).toEqual([]);
});

test('a link to a missing page or heading is found', () => {
  const links = relativeLinksOf('[a](docs/absent.md), [`b`](#absent), [c](#toolpier) and `[d](in-code.md)`');
  expect(links.filter((link) => !resolves('README.md', link))).toEqual(['docs/absent.md', '#absent']);
});
