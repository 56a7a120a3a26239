"""The Queensland Rail network of "A Bayesian Network-based customer satisfaction model".

Chakraborty, Mengersen, Fidge, Ma and Lassen (2016), doi:10.1186/s40165-016-0021-2. This is a
reconstruction, one of many networks that fit the paper's text; it is not Queensland Rail's data.
"""

import pandas as pd

from ..networks import Network, Networks, summary_network
from ..networks.lights import Lights, Scenario
from ..survey import Codebook, Frozen, Survey
from . import Example

ITEMS = {
    "StationCBD": ("Station (CBD)", (0.3447, 0.5795, 0.0758)),
    "AccessCBD": ("Access to station (CBD)", (0.3095, 0.543, 0.1475)),
    "PlatformCBD": ("Platform (CBD)", (0.309, 0.536, 0.155)),
    "StationSub": ("Station (suburban)", (0.295, 0.5213, 0.1837)),
    "AccessSub": ("Access to station (suburban)", (0.309, 0.5353, 0.1557)),
    "PlatformSub": ("Platform (suburban)", (0.309, 0.5357, 0.1553)),
    "Ticketing": ("Ticketing", (0.3734, 0.6038, 0.0228)),
    "OperationRest": ("Other operation information", (0.3075, 0.5129, 0.1796)),
    "BusConnection": ("Bus connection", (0.3078, 0.5173, 0.1749)),
    "OtherRest": ("Remaining journey factors", (0.308, 0.521, 0.171)),
    "Carriage": ("Carriage", (0.3047, 0.4711, 0.2242)),
    "Frequency": ("Frequency", (0.4005, 0.5073, 0.0922)),
    "ServiceRest": ("Other service factors", (0.3295, 0.6499, 0.0206)),
    "Affordability": ("Affordability", (0.2201, 0.5778, 0.2021)),
    "Safety": ("Safety", (0.1871, 0.6364, 0.1765)),
    "PassengerRest": ("Other passenger factors", (0.3192, 0.5972, 0.0836)),
}
GROUPS = {
    "CBDFacilities": (
        "CBD facilities",
        {"StationCBD": 0.52, "AccessCBD": 0.16, "PlatformCBD": 0.32},
    ),
    "SuburbanFacilities": (
        "Suburban facilities",
        {"StationSub": 0.3402, "AccessSub": 0.3333, "PlatformSub": 0.3265},
    ),
    "StationFacilities": ("Station facilities", {"CBDFacilities": 0.5, "SuburbanFacilities": 0.5}),
    "OperationInformation": ("Operation information", {"Ticketing": 0.53, "OperationRest": 0.47}),
    "Other": ("Other", {"BusConnection": 0.53, "OtherRest": 0.47}),
    "JourneyComponents": (
        "Journey components",
        {
            "Carriage": 0.2564,
            "StationFacilities": 0.2864,
            "OperationInformation": 0.2564,
            "Other": 0.2008,
        },
    ),
    "ServiceFactors": ("Service factors", {"Frequency": 0.3154, "ServiceRest": 0.6846}),
    "PassengerFactors": (
        "Passenger factors",
        {"Affordability": 0.3534, "Safety": 0.3233, "PassengerRest": 0.3233},
    ),
    "HolisticComponents": ("Holistic components", {"ServiceFactors": 0.5, "PassengerFactors": 0.5}),
    "CustomerSatisfaction": (
        "Customer satisfaction",
        {"JourneyComponents": 0.6208, "HolisticComponents": 0.3792},
    ),
}
NOTES = {
    "CBDFacilities": "Published: its parents and their weights.",
    "OperationInformation": "Reconstructed weights. Ticketing is its only published parent.",
    "Other": "Reconstructed weights. Bus connection is its only published parent.",
    "ServiceFactors": "Reconstructed weights. That Frequency belongs here is assumed.",
    "PassengerFactors": "Reconstructed weights. That Safety belongs here is assumed.",
}


SHIFTS: dict[str, dict[str, tuple[float, ...]]] = {
    "1. More frequent trains": {"Frequency": (0.74, 0.23, 0.03)},
    "2. Higher fares": {"Affordability": (0.07, 0.13, 0.8)},
    "3. Better suburban stations": {"StationSub": (0.8, 0.16, 0.04)},
    "4. Better CBD stations and ticketing, less safety": {
        "StationCBD": (0.86, 0.14, 0),
        "Ticketing": (0.71, 0.28, 0.01),
        "Safety": (0.09, 0.73, 0.18),
    },
}
PUBLISHED = ("33/54/13", "30/53/17", "33/54/13", "36/51/13")
BACKWARDS = Scenario(
    name="5. Satisfied customers only",
    network="rail",
    hard={"CustomerSatisfaction": "positive"},
    note="The paper prints 45% positive for Journey components, not 75%: no weighted-sum table "
    "can give its figures, though evidence that leaves satisfaction near 51% positive does.",
)


def rail_network() -> Network:
    shares = {id: row for id, (_, row) in ITEMS.items()}
    network = summary_network("rail", shares, {id: w for id, (_, w) in GROUPS.items()})
    return network.replace(
        name="Queensland Rail",
        note="A reconstruction: only the weights of CBD facilities, the scenarios and the results "
        "at the three top nodes are published. Every other number was chosen to match them.",
        nodes=[
            node.replace(label=(ITEMS.get(node.id) or GROUPS[node.id])[0], note=_note(node.id))
            for node in network.nodes
        ],
        state="negative",
        direction="lower",
    )


def _note(id: str) -> str:
    if id in GROUPS:
        return NOTES.get(id, "Reconstructed weights; published parents.")
    unnamed = " It stands for factors that the text does not name." if id.endswith("Rest") else ""
    return "Reconstructed shares." + unnamed


def _documents() -> dict[str, Frozen]:
    note = "Published shares. The paper finds satisfaction at {}% positive/neutral/negative."
    scenarios = [
        Scenario(name=name, network="rail", shifts=shifts, note=note.format(result))
        for (name, shifts), result in zip(SHIFTS.items(), PUBLISHED, strict=True)
    ]
    return {
        "networks": Networks(networks=(rail_network(),)),
        "lights": Lights(scenarios=(*scenarios, BACKWARDS)),
    }


EXAMPLE = Example(
    title="Queensland Rail network (reconstructed)",
    description="The published case study and its five scenarios, rebuilt from the paper's text. "
    "It has shares and weights, and no respondents.",
    survey=lambda: Survey(pd.DataFrame(), Codebook(questions=())),
    documents=_documents,
    opens="/network",
)
