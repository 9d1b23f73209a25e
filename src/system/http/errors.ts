import { codeOf, messageOf, ToolError } from '../../core/errors.js';
import { type HttpProxy, ProxyError } from './proxies.js';

const CUT = ['ECONNRESET', 'EPIPE', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH'];
const NOT_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

const HANDSHAKE_FIXES: readonly [code: RegExp, fix: string][] = [
  [
    /SELF_SIGNED|^UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)|^INVALID_CA/,
    'Its certificate is not from an authority that toolpier trusts. If your network has its own, start toolpier with NODE_EXTRA_CA_CERTS set to the PEM file of that authority.',
  ],
  [
    /^CERT_(HAS_EXPIRED|NOT_YET_VALID)/,
    "Its certificate has expired or is not valid yet. Check this machine's clock, or have the certificate renewed.",
  ],
  [/ALTNAME_INVALID/, 'Its certificate is for another host name. Use a name that the certificate lists.'],
  [
    /^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)/,
    'It does not speak TLS on this port. Check the port, and whether the address should start with http://.',
  ],
  [
    /^ERR_SSL_.*(CERTIFICATE_REQUIRED|HANDSHAKE_FAILURE|PROTOCOL)/,
    'It refused the TLS handshake. It must offer TLS 1.2 or later, and must not require a client certificate.',
  ],
];

/** No answer came. The message names only the origin, since a path or a query may hold a key. */
export class UnreachableError extends ToolError {
  readonly reason: string;
  /** What to do, if the fault lies with TLS or a proxy. */
  readonly fix: string | undefined;
  /** Only this request's socket broke, and the server may well be there. */
  readonly wasCut: boolean;
  /** No socket opened, so nothing was sent. */
  readonly neverConnected: boolean;

  constructor(origin: string, error: unknown) {
    const reason = error instanceof ProxyError ? 'through the proxy' : reasonOf(error);
    const fix = error instanceof ProxyError ? error.message : handshakeFix(reason);
    const wasCut = CUT.includes(reason);
    super(
      wasCut
        ? `${origin} closed the connection before it answered (${reason}).`
        : `Cannot reach ${origin} (${reason}). ${fix ?? 'Check its "url", and that it is running.'}`,
      'unavailable',
    );
    this.reason = reason;
    this.fix = fix;
    this.wasCut = wasCut;
    // A certificate is checked before anything is sent, while TLS itself can also break later.
    this.neverConnected = (fix !== undefined && !reason.startsWith('ERR_SSL_')) || NOT_CONNECTED.includes(reason);
  }
}

export class BodyTooLargeError extends ToolError {
  constructor(maxBytes: number) {
    super(`The reply is over the limit of ${maxBytes >> 20} MiB. Ask for less at a time.`);
  }
}

export function proxyUnreachable(proxy: HttpProxy, error: unknown): ProxyError {
  const reason = reasonOf(error);
  const fix = handshakeFix(reason) ?? 'Check that variable, or add the host to NO_PROXY.';
  return new ProxyError(`${nameOf(proxy)} did not answer (${reason}). ${fix}`);
}

export function proxyRefused(proxy: HttpProxy, status: number): ProxyError {
  const fix = [401, 407].includes(status)
    ? 'It wants a valid login: write the variable as http://USER:PASSWORD@HOST:PORT.'
    : 'Check the address, have the proxy allow this host and port, or add the host to NO_PROXY.';
  return new ProxyError(`${nameOf(proxy)} answered HTTP ${status}. ${fix}`);
}

const nameOf = ({ url, variable }: HttpProxy): string => `The proxy in ${variable}, ${url.origin},`;

function reasonOf(error: unknown): string {
  const code = codeOf(error) ?? messageOf(error);
  return code === 'UND_ERR_SOCKET' ? 'ECONNRESET' : code;
}

export function handshakeFix(reason: string): string | undefined {
  return HANDSHAKE_FIXES.find(([code]) => code.test(reason))?.[1];
}
