from benchproof.core.records import digest
from benchproof.llm.calls import Call
from benchproof.llm.rehearsal import Rehearsal
from benchproof.svg.renderer import Renderer, render_path

DRAWING = '<svg viewBox="0 0 9 9">{}<circle r="4"/></svg>'
JUDGE = {"model": "lab:judge", "label": "judge"}


def test_the_plan_tells_a_rating_that_is_paid_again_from_a_new_one(connect):
    client, plain = connect(), DRAWING.format("")
    styled, store = DRAWING.format("<style>:root circle{fill:red}</style>"), client.run.store
    with Renderer(store) as renderer:
        # The first release drew the styled one as if it were plain.
        client.ask(Call("grid_judge", JUDGE, "Rate it.", [renderer.render(plain, 100).png]))
        (kept := store / render_path(digest([styled, 100]))).parent.mkdir(exist_ok=True)
        kept.write_bytes((store / render_path(digest([plain, 100]))).read_bytes())
        corrected = renderer.render(styled, 100).png

    rehearsal = Rehearsal(client.run)
    for prompt in ("Rate it.", "Rate it anew."):
        rehearsal.ask(Call("grid_judge", JUDGE, prompt, [corrected]))
    (tally,) = rehearsal.tallies.values()
    assert (len(tally.missing), len(tally.again)) == (2, 1)
