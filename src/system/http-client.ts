/** The outbound HTTP of one toolpier instance. */
export class HttpClient {
  async close(): Promise<void> {}
}
