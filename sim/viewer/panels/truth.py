"""What is really so, which no agent is told."""

from whyworlds.core.world import Truth
from whyworlds.viewer.canvas import LEADING, Canvas
from whyworlds.viewer.geometry import Box
from whyworlds.viewer.lettering import typeset
from whyworlds.viewer.palette import INK, TRUTH
from whyworlds.viewer.panels.graph import Arrow, draw_graph
from whyworlds.viewer.panels.rules import draw_rules, rule_arrows
from whyworlds.viewer.view import View
from whyworlds.viewer.widgets import placeholder


def draw_truth(canvas: Canvas, box: Box, truth: Truth, view: View) -> None:
    sentences = [f"Explanation: {truth.explanation}."] * bool(truth.explanation) + [*truth.notes]
    structure = truth.rules is not None or truth.edges is not None
    if not (sentences or structure):
        placeholder(canvas, box, "The truth of this world is not known.")
    if sentences:
        room = box._replace(h=max(box.h * 0.4, 12 * LEADING)) if structure else box
        box = box.cut_top(canvas.paragraph(typeset(" ".join(sentences)), room, 12, INK), 8)[1]
    if truth.rules and not view.graph:
        draw_rules(canvas, box, truth.rules, view, "truth", colour=TRUTH)
    elif structure:
        links = rule_arrows(truth.rules) if truth.rules else [Arrow(*edge) for edge in truth.edges or ()]
        draw_graph(canvas, box, "Causes", links, TRUTH)
