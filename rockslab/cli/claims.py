"""`rockslab claims`."""

import itertools
import json

from rockslab.common import settings
from rockslab.common.errors import StoreError
from rockslab.present.scorecard import scorecard_row
from rockslab.store.scorecard import read_claims


def print_claims(as_json: bool) -> None:
    rows = read_claims(settings.results_folder())
    if not rows:
        raise StoreError(
            f"There are no verdicts in {settings.results_folder()}. Run `rockslab run all` first."
        )
    if as_json:
        print(json.dumps(rows, indent=1))
        return
    for (study, scale), claims in itertools.groupby(rows, lambda r: (r["study"], r["scale"])):
        print(f"{study} ({scale})")
        for row in map(scorecard_row, claims):
            print(f"  {row['Verdict']:<15} {row['Claim']}")
            print(f"{'':18}published {row['Published']}, measured {row['Measured']}")
            if row["Notes"]:
                print(f"{'':18}{row['Notes']}")
