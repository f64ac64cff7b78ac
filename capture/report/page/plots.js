// Draws the report's plots, which share one time axis. Names from the file only ever become text nodes.
'use strict';
(() => {
  const data = JSON.parse(document.getElementById('data').textContent);
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue('--' + name).trim();
  const spareColours = ['running', 'runnable', 'display', 'queued', 'cpu', 'blocked', 'alarm'];
  const margin = {left: 48, right: 8, top: 12, bottom: 20};
  const shortestView = 0.005;
  const whole = {from: 0, to: Math.max(data.duration, shortestView)};
  let view = whole;
  let pointer = null;  // the time under it
  let dragStart = null;

  function element(parent, tag, className = '', text = '') {
    const child = parent.appendChild(document.createElement(tag));
    child.className = className;
    child.textContent = text;
    return child;
  }

  const short = (value) => String(Number(value.toPrecision(4)));

  function roundStep(rough) {
    const power = 10 ** Math.floor(Math.log10(rough));
    return power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  }

  function timeStep(rough) {
    return rough < 10 ? roundStep(rough) :
                        [15, 30, 60, 120, 300, 600, 1800].find((step) => step >= rough) ??
            3600 * roundStep(Math.max(1, rough / 3600));
  }

  function timeLabel(seconds, step) {
    const decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
    const rounded = Number(seconds.toFixed(decimals));
    if (whole.to < 60) return rounded.toFixed(decimals) + ' s';
    const rest = (rounded % 60).toFixed(decimals).padStart(decimals > 0 ? decimals + 3 : 2, '0');
    return `${Math.floor(rounded / 60)}:${rest}`;
  }

  function firstAtOrAfter(times, time) {
    let low = 0, high = times.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (times[middle] < time)
        low = middle + 1;
      else
        high = middle;
    }
    return low;
  }

  // An axis has ticks, and says at which share of its length a value lies.
  function linearAxis(top, count) {
    const step = roundStep((top > 0 ? top : 1) / count), steps = Math.max(1, Math.ceil(top / step - 1e-9));
    return {
      ticks: Array.from({length: steps + 1}, (_, i) => i * step),
      share: (value) => value / (steps * step)
    };
  }

  function logAxis(from, to, count) {
    const ticksAt = (factors) => {
      const ticks = [];
      for (let power = 10 ** Math.floor(Math.log10(from)); power <= to; power *= 10)
        ticks.push(...factors.map((factor) => factor * power));
      return ticks.filter((tick) => tick >= from && tick <= to);
    };
    const even = to < 4 * from ? linearAxis(to, Math.min(1e4, count / 2 * to / (to - from)))
                                     .ticks.filter((tick) => tick >= from && tick <= to) :
                                 null;
    const ticks =
        even ?? [[1, 2, 5], [1, 3]].map(ticksAt).find((some) => some.length <= count) ?? ticksAt([1]);
    return {ticks, share: (value) => Math.log(Math.max(value, from) / from) / Math.log(to / from)};
  }

  // A cleared canvas with its value axis. `x` takes a share of the width.
  function prepare(canvas, axis, label = short) {
    const width = canvas.clientWidth, height = canvas.clientHeight;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '11px system-ui, sans-serif';
    const across = width - margin.left - margin.right, floor = height - margin.bottom;
    const x = (share) => margin.left + share * across;
    const y = (value) => floor - axis.share(value) * (floor - margin.top);
    pen.textAlign = 'right';
    for (const value of axis.ticks) {
      pen.fillStyle = colour('rule');
      pen.fillRect(margin.left, Math.round(y(value)), across, 1);
      pen.fillStyle = colour('faint');
      pen.fillText(label(value), margin.left - 6, y(value) + 4);
    }
    const tick = (share, words) => {
      pen.textAlign = share > 0.98 ? 'right' : 'center';
      pen.fillStyle = colour('faint');
      pen.fillText(words, x(share), height - 4);
    };
    return {pen, x, y, across, floor, tick};
  }

  // The points in view, with those that share a pixel merged. The highest of them is kept.
  function columnsOf(line, pixels) {
    const columns = [];
    const last = Math.min(line.times.length - 1, firstAtOrAfter(line.times, view.to));
    for (let i = Math.max(0, firstAtOrAfter(line.times, view.from) - 1); i <= last; ++i) {
      const share = (line.times[i] - view.from) / (view.to - view.from), pixel = Math.floor(share * pixels);
      if (columns.at(-1)?.pixel !== pixel) {
        const afterGap = !line.unbroken && i > 0 && line.times[i] - line.times[i - 1] > line.gap;
        columns.push({pixel, share, afterGap, low: Infinity, high: -Infinity, sum: 0, count: 0});
      }
      const column = columns.at(-1);
      column.low = Math.min(column.low, line.low[i]);
      column.high = Math.max(column.high, line.high[i]);
      column.sum += line.mean[i];
      ++column.count;
    }
    return columns;
  }

  function drawLine({pen, x, y}, line, columns, showsPeaks) {
    pen.fillStyle = pen.strokeStyle = line.ink;
    pen.globalAlpha = showsPeaks ? 0.5 : 0.15;
    for (const {pixel, low, high} of columns) pen.fillRect(margin.left + pixel, y(high), 1, y(low) - y(high));
    pen.globalAlpha = 1;
    // Where every pixel has several frames, the bars above show the peaks and the line is free for the mean.
    const followsPeaks =
        showsPeaks && columns.reduce((count, column) => count + column.count, 0) < 3 * columns.length;
    pen.lineWidth = 1.25;
    pen.lineJoin = 'round';
    pen.beginPath();
    for (const column of columns) {
      const point = [x(column.share), y(followsPeaks ? column.high : column.sum / column.count)];
      if (column.afterGap)
        pen.moveTo(...point);
      else
        pen.lineTo(...point);
      if (columns.length < 80) pen.fillRect(point[0] - 1.5, point[1] - 1.5, 3, 3);
    }
    pen.stroke();
  }

  function drawEvents({pen, floor}, at, plot) {
    pen.textAlign = 'left';
    let free = 0;
    for (const mark of data.marks) {
      pen.fillStyle = colour('display');
      pen.globalAlpha = 0.5;
      pen.fillRect(at(mark.time), 0, 1, floor);
      pen.globalAlpha = 1;
      if (plot !== data.plots[0] || at(mark.time) < free) continue;
      pen.fillText(mark.name, at(mark.time) + 4, 9);
      free = at(mark.time) + pen.measureText(mark.name).width + 8;
    }
  }

  function drawHitches({pen, y}, at) {
    pen.fillStyle = colour('alarm');
    for (const hitch of data.hitches) {
      pen.beginPath();
      pen.arc(at(hitch.time), y(hitch.ms), 3, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  function showValues(plot) {
    for (const line of plot.lines) {
      let i = Math.min(line.times.length - 1, firstAtOrAfter(line.times, pointer));
      // A frame lasts until the next begins; a reading is taken at a moment.
      if (i > 0 &&
          (plot.of_frames ? line.times[i] > pointer : pointer - line.times[i - 1] < line.times[i] - pointer))
        --i;
      const absent = pointer === null || (!line.unbroken && Math.abs(line.times[i] - pointer) > line.gap);
      line.output.textContent = absent ? '' : ' ' + short((plot.of_frames ? line.high : line.mean)[i]);
    }
  }

  function draw(plot) {
    const pixels = plot.canvas.clientWidth - margin.left - margin.right;
    const columns = plot.lines.map((line) => columnsOf(line, pixels));
    const top =
        columns.flat().reduce((most, column) => Math.max(most, column.high), plot.unit === '%' ? 100 : 0);
    const frame = prepare(
        plot.canvas,
        plot.log_from ? logAxis(plot.log_from, 1.2 * Math.max(top, 8 * plot.log_from), 10) :
                        linearAxis(top, plot.of_frames ? 5 : 3));
    const {pen, x, across, floor, tick} = frame;
    const shareOf = (time) => (time - view.from) / (view.to - view.from);
    const at = (time) => x(shareOf(time));
    const step = timeStep((view.to - view.from) / Math.max(2, across / 90));
    for (let i = Math.ceil(view.from / step); i * step <= view.to; ++i)
      tick(shareOf(i * step), timeLabel(i * step, step));
    pen.beginPath();
    pen.rect(margin.left, 0, across, floor + 2);
    pen.clip();
    drawEvents(frame, at, plot);
    for (let i = plot.lines.length - 1; i >= 0; --i)
      drawLine(frame, plot.lines[i], columns[i], plot.of_frames);
    if (plot.of_frames) drawHitches(frame, at);
    if (pointer !== null) {
      const from = at(dragStart ?? pointer), to = at(pointer);
      pen.fillStyle = colour('text');
      pen.globalAlpha = dragStart === null ? 0.5 : 0.12;
      pen.fillRect(Math.min(from, to), 0, Math.max(1, Math.abs(to - from)), floor);
    }
    showValues(plot);
  }

  // Counts are on a logarithmic scale, so that a single slow frame shows beside a million good ones.
  function drawHistogram() {
    const {counts, from, to} = data.histogram;
    const label = (count) => count < 1 ? '' : count.toLocaleString('en', {notation: 'compact'});
    const {pen, x, y, across, floor, tick} =
        prepare(data.histogram.canvas, logAxis(0.4, Math.max(10, ...counts), 4), label);
    const times = logAxis(from, to, Math.max(4, across / 70));
    for (const time of times.ticks) tick(times.share(time), short(time) + ' ms');
    pen.fillStyle = colour('running');
    counts.forEach((count, i) => {
      if (count > 0)
        pen.fillRect(
            x(i / counts.length), y(count), Math.max(1, across / counts.length - 1), floor - y(count));
    });
  }

  function drawAll() {
    const step = (view.to - view.from) / 100;
    document.getElementById('range').textContent =
        `${timeLabel(view.from, step)} to ${timeLabel(view.to, step)}`;
    data.plots.forEach(draw);
  }

  function show(from, to) {
    const length = Math.min(whole.to, Math.max(shortestView, to - from));
    const start = Math.min(whole.to - length, Math.max(0, from));
    view = {from: start, to: start + length};
    drawAll();
  }
  const zoom = (factor, centre = (view.from + view.to) / 2) =>
      show(centre - (centre - view.from) * factor, centre + (view.to - centre) * factor);
  const pan = (share) =>
      show(view.from + share * (view.to - view.from), view.to + share * (view.to - view.from));
  function showAround(time, milliseconds) {
    const reach = Math.max(0.5, milliseconds / 250);
    show(time - reach, time + reach);
  }

  function listen(canvas) {
    const pixels = () => canvas.clientWidth - margin.left - margin.right;
    const timeAt = (event) => view.from +
        (event.clientX - canvas.getBoundingClientRect().left - margin.left) / pixels() *
            (view.to - view.from);
    canvas.onpointerdown = (event) => {
      dragStart = timeAt(event);
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      pointer = timeAt(event);
      drawAll();
    };
    canvas.onpointerup = (event) => {
      const ends = [dragStart ?? timeAt(event), timeAt(event)].sort((a, b) => a - b);
      dragStart = null;
      if ((ends[1] - ends[0]) / (view.to - view.from) * pixels() > 4) show(...ends);
    };
    canvas.onpointerleave = canvas.onpointercancel = () => {
      pointer = dragStart = null;
      drawAll();
    };
    canvas.ondblclick = () => show(whole.from, whole.to);
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.shiftKey) return;
      event.preventDefault();
      const amount = Math.max(-1, Math.min(1, (event.deltaY || event.deltaX) / 250));
      if (event.shiftKey)
        pan(amount / 2);
      else
        zoom(2 ** amount, timeAt(event));
    };
  }

  function addKey(section, name, ink) {
    const key = element(section, 'span', 'key');
    element(key, 'i').style.background = ink;
    key.append(name);
    return key;
  }

  function addPlot(plot) {
    const section = element(
        document.getElementById(plot.is_sensor ? 'sensors' : 'timeline'), 'section',
        plot.of_frames ? 'plot tall' : 'plot');
    element(section, 'h2', '', plot.unit ? `${plot.title}, ${plot.unit}` : plot.title);
    plot.lines.forEach((line, i) => {
      let microseconds = 0;
      line.times = line.steps.map((step) => (microseconds += step) / 1e6);
      line.low ??= line.mean;
      line.high ??= line.mean;
      line.unbroken = line.colour === 'frame';
      line.gap = Math.max(1, 8 * [...line.steps].sort((a, b) => a - b)[line.steps.length >> 1] / 1e6);
      line.ink = colour(line.colour ?? spareColours[i % spareColours.length]);
      line.output = element(addKey(section, line.name, line.ink), 'output');
    });
    if (plot.of_frames && data.hitches.length > 0) addKey(section, 'hitch', colour('alarm'));
    if (plot.log_from) element(section, 'span', 'faint', 'logarithmic axis');
    plot.canvas = element(section, 'canvas');
    listen(plot.canvas);
    if (plot.footnote) element(section, 'p', 'faint', plot.footnote);
  }

  data.plots.forEach(addPlot);
  if (data.plots.length === 0) document.querySelector('nav').style.display = 'none';
  const actions = {
    'zoom-in': () => zoom(0.5),
    'zoom-out': () => zoom(2),
    'earlier': () => pan(-0.5),
    'later': () => pan(0.5),
    'whole': () => show(whole.from, whole.to),
    'worst': () => showAround(data.worst.time, data.worst.ms),
  };
  for (const button of document.querySelectorAll('nav button')) button.onclick = actions[button.id];
  document.querySelectorAll('#hitches tbody tr').forEach((row, i) => {
    row.tabIndex = 0;
    row.onclick = () => {
      showAround(data.hitches[i].time, data.hitches[i].ms);
      scrollTo({top: document.getElementById('timeline').offsetTop - 60});
    };
    row.onkeydown = (event) => event.key === 'Enter' ? row.onclick() : true;
  });
  if (data.histogram) data.histogram.canvas = document.querySelector('#histogram canvas');
  (window.onresize = () => {
    drawAll();
    if (data.histogram) drawHistogram();
  })();
})();
