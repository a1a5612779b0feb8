export interface Outgoing {
  readonly method: string
  /** Scheme, host and port. */
  readonly origin: string
  /** Path and query. */
  readonly target: string
  readonly headers: Readonly<Record<string, string>>
  readonly body: Uint8Array | undefined
}

export interface ReplyHead {
  readonly status: number
  header(name: string): string | undefined
}

/** The body is taken once, in either way. Both fail if it is cut off. */
export interface Incoming extends ReplyHead {
  read(onChunk: (chunk: Uint8Array) => void): Promise<void>
  chunks(): AsyncIterable<Uint8Array>
}

export interface Exchange {
  readonly incoming: Promise<Incoming>
  /** False only if it is certain that no node has seen the request. */
  maybeSent(): boolean
  /** Makes whatever is pending fail. `silent` says that the connection itself is suspect. */
  cancel(silent: boolean): void
}

/** One HTTP request, with no retry. */
export interface Transport {
  /** It may send a request again by itself when an old socket breaks. */
  readonly resends?: boolean
  send(request: Outgoing): Exchange
  close(): void
}
