// The cards that hold charts. Each has draw(…, xRange), and show(time) for the moment under the pointer.

import {Chart, extent} from './chart.js'
import {runs} from './series.js'
import {byName, element, number, percent, swatch} from './text.js'

const mostStates = 7
const latest = (points, time) => time === undefined ? points.at(-1) : points.findLast(p => p.x <= time)
const interval = p => Number.isFinite(p.low) && p.high > p.low ? `${number(p.low, p.high - p.low)} to ${number(p.high, p.high - p.low)}` : ''

// describe puts a belief in a few words.
export function describe(p) {
  if (Number.isFinite(p.mean)) return number(p.mean, p.high - p.low) + (interval(p) && ` (${interval(p)})`)
  const likeliest = [...p.states ?? []].sort((a, b) => b[1] - a[1]).slice(0, 3)
  if (likeliest.length === 1 && likeliest[0][1] > 0.9999) return likeliest[0][0]
  return likeliest.map(([state, chance]) => `${state} ${percent(chance)}`).join(', ') || 'many values'
}

// statesOf names the states to stack, or is null for points that are better drawn as numbers.
function statesOf(points) {
  const mass = new Map()
  for (const p of points) for (const [state, chance] of p.states ?? []) mass.set(state, (mass.get(state) ?? 0) + chance)
  const numeric = points.some(p => Number.isFinite(p.mean)), spread = points.some(p => p.states?.size > 1)
  if (mass.size === 0 || numeric && (!spread || mass.size > mostStates || points.some(p => !p.states))) return null
  const worth = state => (points.at(-1).states?.get(state) ?? 0) * points.length + mass.get(state)
  return [...mass.keys()].sort((a, b) => worth(b) - worth(a)).slice(0, mostStates).sort(byName)
}

function plot({name, beliefs, smoothed = [], readings = [], forecast}, size) {
  const ahead = forecast ? [forecast] : [], states = statesOf([...beliefs, ...ahead]), last = beliefs.at(-1)
  if (states) {
    const chart = new Chart({...size, label: name, yRange: [0, 1], yTicks: [[0, '0%'], [0.5, '50%'], [1, '100%']]})
    chart.stack('', beliefs.filter(p => p.states), size.end ?? last?.x, states)
    if (forecast?.states) chart.stack('ahead', [{...forecast, x: forecast.frame.present.time}], forecast.x, states)
    return {chart, states}
  }
  const values = [...beliefs, ...smoothed, ...readings, ...ahead].flatMap(p => [p.mean, p.low, p.high])
  const yRange = extent(values, 0.06), chart = new Chart({...size, label: name, yRange})
  chart.bands('belief', runs(beliefs))
  chart.lines('smoothed', runs(smoothed))
  // A sensor has no present belief to run on from, so its forecast is a bar.
  if (forecast) chart.bands('forecast', runs([last ?? {...forecast, x: (forecast.x + forecast.frame.present.time) / 2}, forecast]))
  chart.dots(readings.filter(p => Number.isFinite(p.mean)))
  return {chart, detail: (yRange[1] - yRange[0]) / 10}
}

// PartCard shows one part over time.
export class PartCard {
  constructor(title) {
    this.value = element('span')
    this.canvas = element('div')
    this.legend = element('div', 'legend')
    this.element = element('section', 'card', element('header', '', element('h3', '', title), this.value), this.canvas, this.legend)
  }

  draw([series], xRange) {
    const width = this.canvas.clientWidth, height = Math.min(Math.max(0.45 * width, 140), 240)
    Object.assign(this, {series, states: null}, plot(series, {width, height, xRange}))
    this.canvas.replaceChildren(this.chart.svg)
  }

  show(time) {
    const {beliefs, readings, smoothed, forecast} = this.series, p = latest(beliefs.length ? beliefs : readings, time)
    this.chart.mark(time)
    if (this.states) {
      const entries = this.states.map((state, i) => ['c' + i, state, p?.states?.get(state) ?? 0])
      const rest = p?.states ? 1 - entries.reduce((sum, entry) => sum + entry[2], 0) : 0
      if (rest > 0.005) entries.push(['c7', 'others', rest])
      this.value.replaceChildren(element('span', 'value', p?.states ? entries.reduce((a, b) => b[2] > a[2] ? b : a)[1] : ''))
      this.legend.replaceChildren(...entries.map(([colour, state, chance]) => swatch(colour, `${state} ${percent(chance)}`)))
      return
    }
    const past = time !== undefined && smoothed.findLast(s => s.x === p?.x)
    this.value.replaceChildren(...p ? [element('span', 'value', number(p.mean, p.high - p.low || this.detail)), ' ', element('span', 'quiet', interval(p))] : [])
    this.legend.replaceChildren(past ? swatch('smoothed', 'smoothed ' + describe(past)) : forecast ? swatch('forecast', 'forecast ' + describe(forecast)) : '')
  }
}

// LayerCard shows all the parts of a node side by side, as they are now, and one of them over time.
export class LayerCard extends PartCard {
  constructor(title) {
    super(title)
    this.picker = element('select')
    this.picker.ariaLabel = 'Part of ' + title
    this.picker.onchange = () => this.pick()
    this.profile = element('div')
    this.size = element('span', 'quiet')
    this.element.classList.add('layer')
    this.element.querySelector('h3').replaceChildren(this.picker)
    this.element.prepend(element('header', '', element('h3', '', title), this.size), this.profile)
  }

  draw(parts, xRange) {
    Object.assign(this, {parts, xRange})
    const names = parts.map(part => part.name), picked = this.picker.value
    if (String(names) !== String(this.names)) {
      this.picker.replaceChildren(...(this.names = names).map(name => new Option(name, name, false, name === picked)))
    }
    const index = this.picker.selectedIndex
    const beliefs = parts.flatMap((part, x) => part.beliefs.slice(-1).map(p => ({...p, x})))
    const {chart, states} = plot({name: 'All parts', beliefs}, {width: this.profile.clientWidth, height: 120, xRange: [0, parts.length], end: parts.length})
    chart.mark(index + (states ? 0.5 : 0))
    chart.svg.onclick = event => {
      this.picker.selectedIndex = Math.min(Math.max(Math.floor(chart.xAt(event) + (states ? 0 : 0.5)), 0), parts.length - 1)
      this.pick()
    }
    this.profile.replaceChildren(chart.svg, element('div', 'legend', ...(states ?? []).map((state, i) => swatch('c' + i, state))))
    this.size.textContent = `${parts.length} parts, as they are now. Choose one to follow it.`
    super.draw([parts[index]], xRange)
  }

  pick() {
    this.draw(this.parts, this.xRange)
    this.show()
  }
}

// surpriseLevels are the least nats of each shade.
export const surpriseLevels = [0, 0.5, 1, 2, 4]

// SurpriseCard has a strip for each node, which is darker where it was more surprised.
export class SurpriseCard {
  constructor(canvas) {
    this.canvas = canvas
  }

  draw(frames, xRange) {
    const nodes = [...new Set(frames.flatMap(frame => [...frame.surprise.keys()]))].sort(byName).reverse()
    const yTicks = nodes.map((node, i) => [i + 0.5, node.length > 16 ? node.slice(0, 15) + '…' : node])
    const chart = this.chart = new Chart({
      width: this.canvas.clientWidth, height: 26 + (nodes.length > 8 ? 18 : 28) * nodes.length, label: 'Surprise of each node', xRange, yRange: [0, nodes.length], yTicks,
    })
    const outlines = surpriseLevels.map(() => '')
    frames.forEach((frame, i) => nodes.forEach((node, row) => {
      if (!frame.surprise.has(node)) return
      const level = Math.max(surpriseLevels.findLastIndex(least => frame.surprise.get(node) >= least), 0)
      outlines[level] += chart.block(frame.present.time, (frames[i + 1] ?? frame).present.time, row + 0.08, row + 0.92)
    }))
    outlines.forEach((d, level) => chart.path('area heat level' + level, d))
    this.canvas.replaceChildren(chart.svg)
  }

  show(time) {
    this.chart.mark(time)
  }
}
