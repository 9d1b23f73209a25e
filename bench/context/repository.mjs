import { execFileSync } from 'node:child_process';

const AUTHORS = ['Ada Okafor', 'Bo Lindqvist', 'Chen Wei', 'Dara Novak', 'Eli Haddad', 'Fay Moreau', 'Gus Tanaka'];
const VERBS = ['Fix', 'Add', 'Speed up', 'Document', 'Fix', 'Test'];
const PARTS = ['the basket', 'the checkout', 'address forms', 'tax rounding', 'the order mail'];

/** A real repository of 800 made-up commits, and a file with each author's team. */
export function makeRepository(box) {
  const commits = Array.from({ length: 800 }, (_, at) => {
    const author = AUTHORS[(at * at + (at >> 3)) % AUTHORS.length];
    const message = `${VERBS[at % VERBS.length]} ${PARTS[at % PARTS.length]}\n\nThis was asked for in ticket ${4000 + at}.\n`;
    const signature = `${author} <dev@shop.example> ${1_767_225_600 + at * 3600} +0000`;
    return `commit refs/heads/main\ncommitter ${signature}\ndata ${message.length}\n${message}\n`;
  });
  box.git('init', '-q');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: box.dir, env: box.env, input: commits.join('') });
  box.write('teams.csv', AUTHORS.map((author, at) => `${author},${['web', 'billing', 'platform'][at % 3]}`).join('\n'));
}
