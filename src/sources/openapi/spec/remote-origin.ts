import { BodyTooLargeError, type HttpResponse, type SendHttp, UnreachableError } from '../../../system/http-client.js';
import { BadFileError, SpecError } from './errors.js';
import { LIMITS } from './limits.js';
import { type Origin, outOfBounds, type SpecFile, tooLarge } from './origin.js';

const REDIRECTS = [301, 302, 303, 307, 308];
const ACCEPT = 'application/json, application/yaml;q=0.9, */*;q=0.8';

/** A spec at a URL. It can refer to files on its own origin. */
export class RemoteOrigin implements Origin {
  readonly isRemote = true;
  /** A path or a query may hold a key. */
  readonly label: string;
  /** Where the spec was found, after redirects. */
  #found: URL;

  constructor(
    private readonly url: URL,
    private readonly send: SendHttp,
    private readonly signal: AbortSignal,
  ) {
    this.label = `The spec at ${url.origin}`;
    this.#found = url;
  }

  async read(reference: string): Promise<SpecFile> {
    return (await this.readIfChanged(reference, undefined)) as SpecFile;
  }

  async readIfChanged(reference: string, etag: string | undefined): Promise<SpecFile | undefined> {
    const headers = { accept: ACCEPT, ...(etag !== undefined && { 'if-none-match': etag }) };
    const label = reference || this.label;
    let url = reference === '' ? this.url : new URL(reference, this.#found);
    for (let redirects = 0; redirects <= LIMITS.redirects; redirects++) {
      if (reference === '') this.#found = url;
      else if (url.origin !== this.#found.origin) throw outOfBounds("on the spec's own host");
      const response = await this.#get(url, headers);
      const { status } = response;
      if (status === 200) return { bytes: await bodyOf(response, label), url, stamp: response.header('etag') };
      response.discard();
      if (status === 304 && etag !== undefined) return undefined;
      const location = response.header('location');
      if (!REDIRECTS.includes(status) || location === undefined) throw refusal(status, label);
      url = redirected(url, location, label);
    }
    throw new BadFileError(`${label} redirects more than ${LIMITS.redirects} times. Check the address.`);
  }

  async #get(url: URL, headers: Record<string, string>): Promise<HttpResponse> {
    try {
      return await this.send({ url, method: 'GET', headers: { ...headers }, signal: this.signal });
    } catch (error) {
      if (!(error instanceof UnreachableError)) throw error;
      const fix = error.fix ?? 'Check "spec", and that its host is running.';
      throw new SpecError(`Cannot reach ${url.origin} for the spec (${error.reason}). ${fix}`);
    }
  }
}

function redirected(from: URL, location: string, label: string): URL {
  const to = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (to && ['https:', from.protocol].includes(to.protocol)) return to;
  throw new BadFileError(`${label} redirects to an address that is not https. Give the final address.`);
}

function refusal(status: number, label: string): SpecError {
  const message = `${label} was answered with HTTP ${status}.`;
  if (status === 404 || status === 410) return new BadFileError(`${message} Check the address.`);
  if (status !== 401 && status !== 403) return new SpecError(`${message} Check the address, or try again later.`);
  return new BadFileError(
    `${message} Credentials are sent only to the origin of "baseUrl". Set both, or save the spec as a file.`,
  );
}

function bodyOf(response: HttpResponse, label: string): Promise<Buffer> {
  return response.bytes(LIMITS.bytes).catch((error: unknown) => {
    throw error instanceof BodyTooLargeError ? tooLarge(label) : error;
  });
}
