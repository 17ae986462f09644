// The parts of the page that are text.

import {describe} from './cards.js'
import {byName, count, element, meter, moment, percent} from './text.js'

const mostParts = 100

function fill(card, title, note, rows) {
  const scrolled = card.querySelector('.rows')?.scrollTop ?? 0, list = element('div', 'rows', ...rows)
  card.hidden = rows.length === 0
  card.replaceChildren(element('header', '', element('h3', '', title), element('span', 'quiet', note)), list)
  if (scrolled) list.scrollTop = scrolled
}

const sorted = beliefs => [...beliefs].sort(([a], [b]) => byName(a, b))
export const occasion = frame => moment(frame.present.time) + (frame.company && ', with ' + frame.company)
const linkTo = ({kind, name}) => '#' + new URLSearchParams({kind, key: name})

export function listKeys(into, kinds, chosen) {
  const focused = into.contains(document.activeElement) && document.activeElement.hash
  into.replaceChildren(...kinds.flatMap(({kind, count: all, matches, top}) => [
    element('h3', '', element('span', '', kind || 'Shared', ' ', element('span', 'quiet', all.toLocaleString('en'))), element('span', 'quiet', 'surprise')),
    ...(top ?? []).map(key => {
      const link = element('a', key.left ? 'left' : '', element('span', '', key.name || 'no key'),
        meter('heat', key.surprise / 8), element('span', 'quiet', key.surprise.toFixed(key.surprise < 10 ? 1 : 0)))
      Object.assign(link, {href: linkTo(key), title: key.name})
      if (key.kind === chosen?.kind && key.name === chosen.name) link.ariaCurrent = 'true'
      return link
    }),
    !top ? element('p', 'quiet', 'None matches.') : matches > top.length ? element('p', 'quiet', `and ${(matches - top.length).toLocaleString('en')} more`) : '',
  ]))
  if (focused) [...into.querySelectorAll('a')].find(link => link.hash === focused)?.focus({preventScroll: true})
}

export function listHypotheses(card, rivals) {
  fill(card, 'Rival hypotheses', '', rivals.map(([node, list]) => element('div', 'row', element('h3', '', node), ...list.map(h => {
    const claims = sorted(h.beliefs).slice(0, 3).map(([part, p]) => `${part.slice(node.length).replace(/^\./, '')} ${describe(p)}`.trim())
    const origin = h.since === undefined ? 'as modelled' : 'proposed at ' + moment(h.since)
    return element('div', 'rival', element('span', '', claims.join('; '), ' ', element('span', 'quiet origin', origin)),
      meter(h.since === undefined ? 'belief' : 'c1', h.weight), element('span', 'value', percent(h.weight)))
  }))))
}

export function listAnswer(card, answer) {
  const parts = sorted(answer?.present.beliefs ?? [])
  const rows = parts.slice(0, mostParts).map(([part, p]) => element('div', 'row', element('span', 'value', part), ' ', describe(p)))
  if (parts.length > mostParts) rows.push(element('div', 'row quiet', 'and ' + count(parts.length - mostParts, 'more part')))
  fill(card, 'Answer to the last question', answer ? 'about ' + occasion(answer) : '', rows)
}

export function listWarnings(card, warnings) {
  fill(card, 'Warnings', '', warnings.toReversed().map(w =>
    element('div', 'row', w.text, ' ', element('span', 'quiet', w.count > 1 ? count(w.count, 'time') : ''))))
}

export function listAside(card, lines, counts) {
  fill(card, 'Lines set aside', Object.entries(counts).map(([cause, n]) => `${n.toLocaleString('en')} ${cause}`).join(', '), lines.toReversed().map(line =>
    element('div', 'row', element('span', 'pill warn', line.cause), ' ', line.reason, element('code', '', line.line))))
}
