// Polls the server, and keeps the page up to date.

import {LayerCard, PartCard, SurpriseCard, surpriseLevels} from './cards.js'
import {extent} from './chart.js'
import {listAnswer, listAside, listHypotheses, listKeys, listWarnings, occasion} from './lists.js'
import {cardsOf, hypothesesOf, seriesOf, unpack} from './series.js'
import {count, element, swatch} from './text.js'

const pollMilliseconds = 500
const $ = id => document.getElementById(id)

const surprise = new SurpriseCard($('strips'))
const shown = new Map() // the JSON that each list was last made from
let view, timer, polls = 0

function changed(name, ...data) {
  const text = JSON.stringify(data), same = shown.get(name) === text
  shown.set(name, text)
  return !same
}

function choose(key) {
  view = {key, run: '', serial: 0, frames: [], cards: new Map()}
  poll()
}

function linkedKey() {
  const link = new URLSearchParams(location.hash.slice(1))
  return link.has('key') ? {kind: link.get('kind'), name: link.get('key')} : null
}

// poll asks again only after an answer, so a slow browser just sees fewer, larger steps.
async function poll() {
  clearTimeout(timer)
  const turn = ++polls, {key, run, serial} = view
  const query = new URLSearchParams({search: $('search').value, kind: key?.kind ?? '', key: key?.name ?? '', run, after: serial})
  const state = await fetch('state?' + query).then(response => response.json()).catch(() => null)
  if (turn !== polls) return
  timer = setTimeout(() => requestAnimationFrame(poll), pollMilliseconds)
  const [text, tone] = !state ? ['Disconnected', 'warn'] : state.ended ? ['Input ended', ''] : ['Live', 'good']
  if (changed('status', text)) Object.assign($('status'), {textContent: text, className: 'pill ' + tone})
  if (state) update(state)
}

function update(state) {
  const kinds = state.kinds ?? [], first = kinds.find(kind => kind.top)?.top[0], {chosen} = state
  // Until a key is chosen, the page stays with one of the commonest kind.
  if (first && !linkedKey() && !$('search').value && first.kind !== view.key?.kind) return choose(first)
  document.title = `${$('title').textContent = state.title} · Hunch`
  $('counts').textContent = count(state.observations, 'observation') + (state.forgotten ? ` · ${count(state.forgotten, 'quiet key')} no longer shown` : '')
  $('keys').hidden = !kinds.some(({kind}) => kind)
  if (!$('ranking').matches(':active') && changed('keys', kinds, view.key)) listKeys($('ranking'), kinds, view.key)
  updateNotices(state.warnings ?? [], state.aside ?? [], state.aside_counts ?? {})

  $('chosen').textContent = !view.key ? '' : view.key.kind ? `${view.key.kind} ${view.key.name}${chosen?.left ? ' (has left)' : ''}` : 'Beliefs'
  const fresh = state.run !== view.run, news = fresh || chosen?.frames || chosen?.answer || view.frames.length !== (chosen?.kept ?? 0)
  if (fresh || !chosen) Object.assign(view, {frames: [], answer: null})
  if (chosen?.answer) view.answer = unpack(chosen.answer, view.key)
  view.frames.push(...(chosen?.frames ?? []).map(cells => unpack(cells, view.key)))
  view.frames.splice(0, view.frames.length - (chosen?.kept ?? 0))
  Object.assign(view, {run: state.run, serial: state.serial})
  $('empty').hidden = view.frames.length > 0
  $('empty').textContent = state.observations ? 'There are no recent observations of this key.'
    : state.ended ? 'No observation was used.' : 'Waiting for the first observation.'
  if (news) draw()
}

function updateNotices(warnings, lines, counts) {
  if (changed('warnings', warnings)) listWarnings($('warnings'), warnings)
  if (changed('aside', counts, lines)) listAside($('aside'), lines, counts)
  const total = Object.values(counts).reduce((a, b) => a + b, 0)
  $('trouble').textContent = [total && count(total, 'line') + ' set aside', warnings.length && count(warnings.length, 'warning')].filter(Boolean).join(', ')
  $('trouble').hidden = !$('trouble').textContent
}

function draw() {
  const frames = view.ordered = view.frames.toSorted((a, b) => a.present.time - b.present.time), series = seriesOf(frames)
  const xRange = extent([...frames.map(frame => frame.present.time), ...series.flatMap(s => [s.forecast?.x, s.smoothed[0]?.x])])
  const groups = cardsOf(series)
  view.cards = new Map(groups.map(([name, parts]) => {
    const Card = parts.length > 1 ? LayerCard : PartCard, old = view.cards.get(name)
    return [name, old?.constructor === Card ? old : new Card(name)]
  }))
  // A card that stays in place keeps its menu open.
  const wanted = [...view.cards.values()].map(card => card.element), present = $('beliefs').children
  if (wanted.length !== present.length || wanted.some((e, i) => e !== present[i])) $('beliefs').replaceChildren(...wanted)

  listHypotheses($('hypotheses'), hypothesesOf(frames))
  listAnswer($('answer'), view.answer)
  $('surprise').hidden = frames.length === 0
  surprise.draw(frames, xRange)
  for (const [name, parts] of groups) view.cards.get(name).draw(parts, xRange)
  $('legend').replaceChildren(...[
    [s => s.beliefs.length, 'belief', 'mean and 90% band'], [s => s.readings.length, 'dots', 'reading'],
    [s => s.forecast, 'forecast', 'forecast'], [s => s.smoothed.length, 'smoothed', 'smoothed'],
  ].filter(([has]) => series.some(has)).map(([, className, label]) => swatch(className, label)))
  show(view.pointed)
}

// show makes every card tell of the observation at a time, or of the last.
function show(time) {
  const frames = view.ordered ?? [], frame = time === undefined ? frames.at(-1) : frames.findLast(f => f.present.time <= time) ?? frames[0]
  view.pointed = time
  $('moment').textContent = frame ? 'at ' + occasion(frame) : ''
  if (frame) for (const card of [surprise, ...view.cards.values()]) card.show(time === undefined ? time : frame.present.time)
}

const main = document.querySelector('main')
main.onpointermove = main.onpointerdown = event => {
  const card = [surprise, ...view.cards.values()].find(card => card.canvas.contains(event.target))
  if (card || view.pointed !== undefined) show(card?.chart.xAt(event))
}
// A finger leaves as soon as it is lifted, so its choice stands until the next tap.
main.onpointerleave = event => event.pointerType === 'touch' || show()
$('scale').append(...surpriseLevels.slice(1).map((least, i) => swatch('heat level' + (i + 1), least + '+')), element('span', '', 'nats'))
$('search').oninput = poll
$('trouble').onclick = event => {
  event.preventDefault()
  $('notices').scrollIntoView()
}
onhashchange = () => choose(linkedKey())
onresize = draw
choose(linkedKey())
