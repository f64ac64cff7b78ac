// Appended to a report's page: uses it as a reader would, and lists what it finds in #results.
(() => {
  const lines = [];
  const say = (name, value) => lines.push(`${name}: ${value}\n`);
  const range = () => document.getElementById('range').textContent;
  const canvases = [...document.querySelectorAll('canvas')];
  const pixelsOf = (canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
  // Axes are grey, and data is coloured.
  const hasData = (canvas) => pixelsOf(canvas).some((red, i, all) => i % 4 === 0 && all[i + 3] > 200 && Math.abs(red - all[i + 2]) > 90);

  say('title', document.querySelector('h1').textContent);
  say('images and links', document.querySelectorAll('img, [src], [href]').length);
  say('plots drawn', `${canvases.filter(hasData).length} of ${canvases.length}`);
  say('whole', range());

  if (document.getElementById('worst')) {
    const frames = canvases[0], left = 48, across = frames.clientWidth - left - 8;
    const send = (Kind, type, share, more) => frames.dispatchEvent(
        new Kind(type, {clientX: frames.getBoundingClientRect().left + left + share * across, ...more}));
    const firstAlarm = pixelsOf(frames).findIndex((red, i, all) => i % 4 === 0 && red > 250 && all[i + 2] < 100) / 4;
    say('highest point at', Math.round((firstAlarm % frames.width - left) / across * 100));

    const sensor = document.querySelector('#sensors section:last-child canvas'), before = sensor.toDataURL();
    send(PointerEvent, 'pointerdown', 0.25);
    send(PointerEvent, 'pointerup', 0.75);
    say('dragged', range());
    say('sensor plots follow', sensor.toDataURL() !== before);
    send(WheelEvent, 'wheel', 0.5, {deltaY: -250, ctrlKey: true});
    say('wheel zooms in', range().startsWith('0:37.'));
    send(MouseEvent, 'dblclick', 0.5);
    say('double-clicked', range());

    document.getElementById('worst').click();
    say('worst', range());
    send(PointerEvent, 'pointermove', 0.53);
    say('under the pointer', Math.round(document.querySelector('.key output').textContent));
    document.querySelector('#hitches tbody tr').click();
    say('first hitch', range());
  }
  const results = document.body.appendChild(document.createElement('pre'));
  results.id = 'results';
  results.textContent = lines.join('');
})();
