// Extended attributes, which on Linux also hold a file's access control lists. No link is followed.

type Library = typeof import('@napi-rs/xattr');

let loading: Promise<Library | undefined> | undefined;

/** The library has no build for some systems, such as Windows. */
function library(): Promise<Library | undefined> {
  loading ??= import('@napi-rs/xattr').catch(() => undefined);
  return loading;
}

/** Gives `to` the attributes of `from`, and no others, as far as `isWanted`. Returns the names of those that it could not. */
export async function copyAttributes(from: string, to: string, isWanted: (name: string) => boolean): Promise<string[]> {
  const xattr = await library();
  if (!xattr) return [];
  // Listing fails on a disk that has no attributes.
  const namesOf = async (path: string) => (await xattr.listAttributes(path).catch(() => [])).filter(isWanted);
  const names = await namesOf(from);
  const failed: string[] = [];
  // A new file may have inherited a list from its folder. Labels under `security` are the system's to give.
  for (const name of await namesOf(to)) {
    if (names.includes(name) || name.startsWith('security.')) continue;
    await xattr.removeAttribute(to, name).catch(() => failed.push(name));
  }
  for (const name of names) {
    const value = await xattr.getAttribute(from, name);
    if (value === null) failed.push(name);
    else if (!(await xattr.getAttribute(to, name))?.equals(value)) {
      await xattr.setAttribute(to, name, value).catch(() => failed.push(name));
    }
  }
  return failed;
}
