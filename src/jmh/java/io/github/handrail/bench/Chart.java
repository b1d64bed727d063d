package io.github.handrail.bench;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** An SVG of bars with whiskers at the quartiles. Each panel has a linear scale from zero. */
final class Chart {
  private static final int LEFT = 140;
  private static final int BARS = 420;
  private static final int LINE = 20;

  private final StringBuilder body = new StringBuilder();
  private int y = 28;

  void panel(String title, Collection<Figure> figures) {
    y += LINE;
    draw("<text x='12' y='%d' font-weight='bold'>%s</text>", y, title);
    double scale = BARS / figures.stream().mapToDouble(Figure::high).max().orElseThrow();
    figures.stream()
        .sorted(Comparator.comparingDouble(Figure::median))
        .forEach(figure -> bar(figure, scale));
    axis(scale);
    y += LINE / 2;
  }

  /** Draws the scale under a panel, with a tick at every multiple of a round step. */
  private void axis(double scale) {
    y += LINE / 2;
    double end = BARS / scale;
    double power = Math.pow(10, Math.floor(Math.log10(end / 2)));
    double step = end / power > 8 ? 2 * power : power;
    boolean millis = step >= 1e5;
    draw("<path d='M%d %dh%d' stroke='#666'/>", LEFT, y, BARS);
    for (int tick = 0; tick * step <= end; tick++) {
      double x = LEFT + tick * step * scale;
      draw("<path d='M%.1f %dv4' stroke='#666'/>", x, y);
      draw(
          "<text x='%.1f' y='%d' text-anchor='middle' font-size='11'>%.1f</text>",
          x, y + 16, tick * step / (millis ? 1e6 : 1e3));
    }
    y += 16;
    draw(
        "<text x='%d' y='%d' font-size='11'>%s per call</text>",
        LEFT + BARS + 24, y, millis ? "ms" : "µs");
  }

  private void bar(Figure figure, double scale) {
    y += LINE;
    String colour = figure.name().equals(Contender.HANDRAIL) ? "#1f6feb" : "#afb8c1";
    double high = LEFT + figure.high() * scale;
    draw("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, y, figure.name());
    draw(
        "<rect x='%d' y='%d' width='%.1f' height='14' fill='%s'/>",
        LEFT, y - 12, figure.median() * scale, colour);
    draw("<path d='M%.1f %dH%.1f' stroke='#000'/>", LEFT + figure.low() * scale, y - 5, high);
    draw("<text x='%.1f' y='%d'>%s</text>", high + 6, y, figure.text());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void draw(String element, Object... values) {
    body.append(String.format(Locale.ROOT, element, values)).append('\n');
  }

  boolean isEmpty() {
    return body.isEmpty();
  }

  String svg() {
    return """
        <svg xmlns='http://www.w3.org/2000/svg' width='740' height='%s' font-family='sans-serif' font-size='13'>
        <title>Time per call; shorter is better</title>
        <rect width='100%%' height='100%%' fill='#fff'/>
        <text x='12' y='22' font-size='16' font-weight='bold'>Time per call, median and quartiles; shorter is better</text>
        %s</svg>
        """
        .formatted(y + 8, body);
  }
}
