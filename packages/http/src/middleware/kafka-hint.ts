import { named, PicoError } from '@picomq/common'
import { picoHeaders, topicNameOf } from '@picomq/protocol'
import type { Exchange } from '../exchange/exchange.js'
import { kafkaNameFor } from '../records/topics.js'

/** Points someone who asked for Kafka's `/orders.eu` to `/orders/eu`, if they may see that topic. */
export async function withKafkaHint(exchange: Exchange, missing: PicoError): Promise<PicoError> {
  const kafkaName = exchange.path.slice(1)
  const name = kafkaName.includes('.') ? topicNameOf(kafkaName) : undefined
  if (name === undefined || kafkaNameFor(exchange.session, name) === undefined) return missing
  try {
    await exchange.session.topic(name)
  } catch {
    return missing
  }
  // The answer to a HEAD has no body.
  exchange.response.setHeader(picoHeaders.didYouMean, name)
  const message = named`${missing}; the Kafka topic ${kafkaName} is at ${name}`
  return new PicoError(missing.code, message, missing.details)
}
