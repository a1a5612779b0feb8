import {
  FatalError,
  type HttpClient,
  type HttpRequest,
  httpFailure,
  isTransientStatus,
  RejectedError,
  TransientError,
} from '@picomq/connector-sdk'
import type { Settings } from './settings.js'

export interface Loaded {
  Status?: string
  ExistingJobStatus?: string
  Message?: string
  msg?: string
  NumberFilteredRows?: number
  ErrorURL?: string
  FirstErrorMsg?: string
}

const redirectsMax = 5

export function redirectTarget(settings: Settings, from: URL, location: string): URL {
  if (!URL.canParse(location, from.href)) throw new FatalError('Doris redirected to a bad address')
  const to = new URL(location, from)
  // The frontend repeats the user here. The request carries its own credentials.
  to.username = ''
  to.password = ''
  const secure = from.protocol === 'https:' && !settings.allow_insecure_redirect
  if (to.protocol !== 'https:' && (secure || to.protocol !== 'http:')) {
    throw new FatalError(
      `Doris redirected to ${to.origin}, without TLS; see allow_insecure_redirect`,
    )
  }
  const allowed = settings.allowed_redirect_hosts ?? [new URL(settings.fe_url).hostname]
  const hosts = allowed.map((host) => host.toLowerCase())
  if (!hosts.includes(to.host) && !hosts.includes(to.hostname)) {
    throw new FatalError(`Doris redirected to ${to.host}, which is not in allowed_redirect_hosts`)
  }
  return to
}

/** Doris says only in its error log why it filtered rows. */
async function errorLog(
  client: HttpClient,
  settings: Settings,
  from: URL,
  answer: Loaded,
): Promise<string> {
  if (!answer.ErrorURL) return answer.FirstErrorMsg ?? ''
  const response = await client.send({
    method: 'GET',
    path: redirectTarget(settings, from, answer.ErrorURL),
  })
  if (isTransientStatus(response.status)) throw httpFailure(response)
  return response.status === 200 ? response.text : (answer.FirstErrorMsg ?? '')
}

async function checked(answer: Loaded, readLog: () => Promise<string>): Promise<Loaded> {
  const { Status: status, ExistingJobStatus: earlier, ErrorURL: details = '' } = answer
  if (status === 'Success' || status === 'Publish Timeout') return answer
  if (status === 'Label Already Exists') {
    if (earlier === 'FINISHED') return answer
    throw new TransientError(`an earlier load of the same rows is ${earlier}`)
  }
  const message = `Doris: ${answer.Message ?? answer.msg ?? status} ${details}`.trim()
  if (/DATA_QUALITY_ERROR|too many filtered rows|unqualified data/i.test(message)) {
    const log = await readLog()
    if (/^(Reason: )?no partition for this tuple/m.test(log) || /no partition for/.test(message)) {
      throw new FatalError(`${message}: the table has no partition for a row; add it, and restart`)
    }
    throw new RejectedError(`${message} ${log.slice(0, 300)}`.trim())
  }
  const fatal =
    /ANALYSIS_ERROR|(NOT_|UN)AUTHORIZED|no valid Basic|INVALID_ARGUMENT|denied|unknown (table|database|column)|not exist/i
  throw fatal.test(message) ? new FatalError(message) : new TransientError(message)
}

/** Sends one load, following the frontend to the backend that takes it. */
export async function streamLoad(
  client: HttpClient,
  settings: Settings,
  request: HttpRequest & { path: URL },
): Promise<Loaded> {
  let { path } = request
  for (let redirects = 0; redirects <= redirectsMax; redirects++) {
    const response = await client.send({ ...request, path })
    if (response.status === 200) {
      const answer = response.json<Loaded>()
      return checked(answer, () => errorLog(client, settings, path, answer))
    }
    const { location } = response.headers
    if (!location || ![307, 308].includes(response.status)) throw httpFailure(response)
    path = redirectTarget(settings, path, location)
  }
  throw new FatalError(`Doris redirected more than ${redirectsMax} times`)
}
