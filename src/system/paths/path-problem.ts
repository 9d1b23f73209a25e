/** Something is wrong with a path. The message continues a sentence that starts with the path as it was typed. */
export class PathProblem extends Error {
  override name = 'PathProblem';
}
