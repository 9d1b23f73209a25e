import { useEffect, useState } from 'preact/hooks';

/** Where the page is. It is kept in the fragment, as in `#activity?outcome=error`, so that a reload or a link returns there. */
export interface Address {
  readonly view: string;
  readonly parameters: URLSearchParams;
}

export function currentAddress(): Address {
  const [view = '', ...query] = location.hash.slice(1).split('?');
  return { view, parameters: new URLSearchParams(query.join('?')) };
}

export function useAddress(): Address {
  const [address, setAddress] = useState(currentAddress);
  useEffect(() => {
    const follow = (): void => setAddress(currentAddress());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return address;
}

/** Changes parameters of the shown view. An empty value removes one. */
export function setParameters(changes: Readonly<Record<string, string>>): void {
  const { view, parameters } = currentAddress();
  for (const [name, value] of Object.entries(changes)) {
    if (value) parameters.set(name, value);
    else parameters.delete(name);
  }
  location.replace(`#${view}${parameters.size > 0 ? '?' : ''}${parameters}`);
}
