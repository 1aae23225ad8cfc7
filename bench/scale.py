"""Times each feature at a large size and at a tenth of it, to show that nothing grows faster than its job."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness.server import Server
from load import Measurement, memory_mib
from scenes import SCENES, Steps


def times_of(scene: Callable[[Server, int], Steps], size: int, folder: Path) -> dict[str, float]:
    times, peak = {}, 0.0
    with Server(folder) as server:
        for name, step in scene(server, size):
            began = time.perf_counter()
            result = step()
            times[name] = 1000 * (result.seconds if isinstance(result, Measurement) else time.perf_counter() - began)
            peak = max(peak, memory_mib(server.pid, peak=True))
        server.kill()
    return times | {"Peak memory, MiB": peak}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench scale", description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=f"some of {', '.join(SCENES)}; by default, all")
    parser.add_argument("--shrink", type=float, default=1, help="multiplies the sizes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.scenes or SCENES:
            scene, large = SCENES[name]
            sizes = [round(large * options.shrink / 10), round(large * options.shrink)]
            small_times, large_times = (times_of(scene, size, Path(folder, f"{name}-{size}")) for size in sizes)
            print(f"\n| Milliseconds | {sizes[0]:,} {name} | {sizes[1]:,} {name} |\n|---|---|---|")
            for step, taken in small_times.items():
                print(f"| {step} | {taken:,.0f} | {large_times[step]:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
