import type { ListedTopic } from '@picomq/client'
import type { VNode } from 'preact'
import { pico } from '../../api/connection.js'
import { formatCount, shellWord } from '../../lib/format.js'
import { linkTo, replaceRoute, route } from '../../lib/route.js'
import { useStore } from '../../lib/store.js'
import { useQuery } from '../../lib/use-query.js'
import { Badge, Card, PageHeading } from '../../ui/page.js'
import { Empty, Loaded } from '../../ui/states.js'
import { type Column, Pager, Table, usePaging } from '../../ui/table.js'
import { CreateTopic, withSlash } from './create-topic.js'
import { DeleteTopic } from './topic-actions.js'
import { topicColumn } from './topic-column.js'

const pageTopics = 50

/** A listing has only the offsets of partition 0. */
function recordsOf({ start, next }: ListedTopic): string {
  return next !== null ? formatCount(Number(next) - Number(start)) : '–'
}

export function TopicsPage(): VNode {
  const typed = useStore(route).params.get('prefix') ?? ''
  const prefix = withSlash(typed)
  const paging = usePaging<string>()
  const topics = useQuery(
    (signal) => pico().list({ prefix, startAfter: paging.cursor, limit: pageTopics, signal }),
    [prefix, paging.cursor],
    3000,
  )
  const search = (text: string): void => {
    paging.setTrail([])
    replaceRoute(linkTo('topics', { prefix: text }))
  }
  const columns: Column<ListedTopic>[] = [
    topicColumn((topic) => topic.name),
    {
      title: 'State',
      class: 'minor',
      cell: (topic) => (topic.closed ? <Badge>Closed</Badge> : <Badge tone="good">Open</Badge>),
    },
    { title: 'Content type', class: 'minor', cell: (topic) => <code>{topic.contentType}</code> },
    { title: 'Partitions', class: 'number minor', cell: (topic) => topic.partitions },
    { title: 'Records', class: 'number', cell: recordsOf },
    {
      title: 'Actions',
      class: 'actions',
      cell: (topic) => <DeleteTopic name={topic.name} onDone={topics.reload} brief />,
    },
  ]
  const searchBox = (
    <input
      class="search"
      type="search"
      aria-label="Search by prefix"
      placeholder="Search by prefix"
      spellcheck={false}
      value={typed}
      onInput={(event) => search(event.currentTarget.value)}
    />
  )
  return (
    <>
      <PageHeading title="Topics">
        <CreateTopic />
      </PageHeading>
      <Card title="By name" aside={searchBox}>
        <Loaded query={topics}>
          {({ items, next }) => (
            <>
              {items.length > 0 && <Table rows={items} keyOf={({ id }) => id} columns={columns} />}
              {items.length === 0 && next === null && <NoTopics prefix={prefix} />}
              <Pager paging={paging} next={next} />
            </>
          )}
        </Loaded>
      </Card>
    </>
  )
}

function NoTopics({ prefix }: { prefix: string }): VNode {
  const example = prefix.endsWith('/') ? `${prefix}orders` : prefix
  return (
    <Empty
      title={prefix === '/' ? 'No topics yet' : 'No topic starts with that'}
      command={`pico create ${shellWord(example)}`}
    >
      Create one with the button above, or from a terminal:
    </Empty>
  )
}
