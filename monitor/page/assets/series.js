// Turns the server's frames, which frame.go describes, into series over time.

import {groupBy} from './chart.js'
import {byName} from './text.js'

// unpack reads the cells of one of a key's frames. Its company is the other keys that the report names.
export function unpack(cells, key) {
  const frame = {readings: new Map(), surprise: new Map(), hypotheses: []}, others = []
  let kind, section, belief
  for (const [role, name, a, b, c] of cells) {
    if (role === 'k') kind = name
    else if (role === 'n') kind === key.kind || others.push(`${kind} ${name}`)
    else if (role === 'r') frame.readings.set(name, a)
    else if (role === 's') frame.surprise.set(name, a)
    else if (role === 'b') section.beliefs.set(name, belief = {x: section.time, mean: a, low: b, high: c, frame})
    else if (role === 'p') (belief.states ??= new Map()).set(name, a)
    else if (role === 'H') frame.hypotheses.push(section = {node: name, weight: a, since: b, beliefs: new Map()})
    else frame[{N: 'present', F: 'forecast', S: 'smoothed'}[role]] = section = {time: a, beliefs: new Map()}
  }
  frame.company = others.sort().join(', ')
  return frame
}

const nodeOf = part => part.match(/^.[^.[]*/s)?.[0] ?? part

// runs keeps apart the points that had different company: a radar's page has the speeds of many vehicles.
export const runs = points => [...groupBy(points.filter(p => Number.isFinite(p.mean)), p => p.frame.company).values()]

// seriesOf lists each part's beliefs, smoothed beliefs, readings and latest forecast.
export function seriesOf(frames) {
  const all = new Map()
  const of = name => all.get(name) ?? all.set(name, {name, beliefs: [], smoothed: [], readings: []}).get(name)
  for (const frame of frames) {
    for (const [name, belief] of frame.present.beliefs) of(name).beliefs.push(belief), of(name).forecast = undefined
    for (const [name, belief] of frame.smoothed?.beliefs ?? []) of(name).smoothed.push(belief)
    for (const [name, belief] of frame.forecast?.beliefs ?? []) of(name).forecast = belief
    for (const [name, mean] of frame.readings) of(name).readings.push({x: frame.present.time, mean, frame})
  }
  // The readings lead. Only the nodes that are filtered with them have forecasts, so those come next, and numbers before states.
  const place = s => s.readings.length ? 0 : (s.forecast ? 1 : 3) + (s.beliefs[0]?.mean === undefined)
  return [...all.values()].sort((a, b) => place(a) - place(b) || byName(a.name, b.name))
}

// cardsOf gives each part a card, but for those of a long vector or a large record, which share one.
export function cardsOf(series) {
  const isElement = s => /\[\d+\]/.test(s.name)
  const families = groupBy(series, s => isElement(s) ? s.name.replace(/\[\d+\]/g, '[ ]') : nodeOf(s.name))
  return [...families].flatMap(([family, parts]) => parts.length > (isElement(parts[0]) ? 4 : 12)
    ? [[family, parts.toSorted((a, b) => byName(a.name, b.name))]] : parts.map(part => [part.name, [part]]))
    .sort((a, b) => (a[1].length > 1) - (b[1].length > 1))
}

// hypothesesOf has the rivals in the last frame that speaks of each node, the likeliest first.
export function hypothesesOf(frames) {
  const rivals = new Map()
  for (const frame of frames) {
    for (const node of rivals.keys()) if ([...frame.present.beliefs.keys()].some(part => part === node || nodeOf(part) === node)) rivals.delete(node)
    for (const [node, list] of groupBy(frame.hypotheses, h => h.node)) rivals.set(node, list.toSorted((a, b) => b.weight - a.weight))
  }
  return [...rivals].sort(([a], [b]) => byName(a, b))
}
