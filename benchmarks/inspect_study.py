"""The benchmark's calls and renders as an Inspect AI task. It runs in an environment of its own."""

import asyncio
import base64
import json
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import resvg_py
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText, GenerateConfig, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

STUDY = json.loads(Path(sys.argv[1]).read_text())


def render(svg: str) -> str:
    fonts = {"skip_system_fonts": True, "font_files": STUDY["fonts"], "font_family": "DejaVu Sans"}
    png = resvg_py.svg_to_bytes(svg_string=svg, width=800, height=800, dpi=96, background="#ffffff", **fonts)
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


async def ask(model: str, content: Any) -> str:
    config = GenerateConfig(max_connections=128)
    served = get_model(f"openai-api/lab/{model}", base_url=STUDY["url"], api_key="none", config=config)
    return str((await served.generate([ChatMessageUser(content=content)])).completion)


@solver
def draw_and_judge(renderers: ProcessPoolExecutor) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        reply = await ask(state.metadata["model"], state.input_text)
        svg = re.findall(r"<svg.*</svg>", reply, re.DOTALL)[0]
        picture = ContentImage(image=await asyncio.get_running_loop().run_in_executor(renderers, render, svg))
        answers = await asyncio.gather(
            *(ask(model, [ContentText(text=STUDY[model]), picture]) for model in ("judge", "extractor"))
        )
        state.metadata["answers"] = [json.loads(answer) for answer in answers]
        return state

    return solve


if __name__ == "__main__":
    samples = [Sample(input=prompt, metadata={"model": model}) for prompt, model in STUDY["drawings"]]
    with ProcessPoolExecutor(2) as pool:
        pool.submit(int).result()  # Fork before Inspect starts its threads.
        task = Task(dataset=samples, solver=draw_and_judge(pool))
        (log,) = eval(task, model="mockllm/model", max_samples=160, display="none", log_images=False)
    sys.exit(log.status != "success")
