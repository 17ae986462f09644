// The nodes of a monitor. Each is a record of its options, which the monitor finds among the file's top-level names.

$node = (role, spec, required, ...others) => {
  if (!_.isPlainObject(spec)) $fail(`${role} takes a record of options`)
  const known = required.concat(others)
  for (const key of Object.keys(spec)) if (!known.includes(key)) $fail(`${role} has no option ${key}; it has ${known.join(', ')}`)
  for (const key of required) if (spec[key] === undefined) $fail(`${role} needs the option ${key}`)
  const must = (keys, holds, what) => { for (const key of keys) if (spec[key] !== undefined && !holds(spec[key])) $fail(`the option ${key} of ${role} must be ${what}`) }
  must(['step', 'abduce', 'read'], _.isFunction, 'a function')
  must(['every', 'chance', 'rate', 'min', 'max', 'size'], _.isNumber, 'a number')
  must(['each'], x => _.isString(x) && x !== '', "the name of a kind of key, such as 'vehicle'")
  must(['prior'], dists.isDist, 'a distribution, such as Gamma({shape: 2, scale: 1})')
  must(['parents'], x => _.isPlainObject(x) && all(parent => parent?.$role !== undefined, Object.values(x)), 'a record of earlier nodes, such as {speed, bias}')
  for (const key of Object.keys(spec.parents ?? {})) if (['last', 'dt', 'i'].includes(key)) $fail(`a parent cannot be called ${key}; write {other: ${key}}`)
  return {...spec, $role: role}
}
$started = node => {
  if (node.start === undefined && node.step === undefined) $fail(`${node.$role} needs the option start`)
  return {...node, start: node.start === undefined ? node.step : _.isFunction(node.start) ? node.start : constF(node.start)}
}
Node = spec => $started($node('Node', spec, [], 'start', 'step', 'parents', 'each', 'every', 'abduce', 'chance', 'apart'))
Layer = spec => {
  const node = $started($node('Layer', spec, ['size'], 'start', 'step', 'parents', 'each', 'every', 'abduce', 'chance', 'apart'))
  const across = f => f && (given => mapN(i => f({...given, i}), node.size))
  return {...node, start: across(node.start), step: across(node.step), abduce: across(node.abduce)}
}
Sensor = spec => $node('Sensor', spec, ['parents', 'read'], 'each')
Input = spec => $node('Input', spec, ['start'], 'each', 'apart')
Parameter = spec => $node('Parameter', spec, ['prior'], 'each', 'apart')
Tuned = spec => $node('Tuned', spec, ['start', 'rate'], 'min', 'max', 'each', 'apart')
