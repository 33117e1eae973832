"""Removes the rows and columns that a survey tool adds to a participants.csv that it exports."""

import logging
import re
from dataclasses import replace

import pandas as pd

from egolake.core.spreadsheets import Sheet

# Qualtrics and SurveyMonkey. Several of these would identify the wearer in an export.
_RESPONSE_COLUMNS = {
    *("startdate", "enddate", "recordeddate", "finished", "progress", "status", "userlanguage"),
    *("durationinseconds", "responseid", "respondentid", "collectorid", "distributionchannel"),
    *("ipaddress", "locationlatitude", "locationlongitude", "externalreference", "emailaddress"),
    *("recipientfirstname", "recipientlastname", "recipientemail", "firstname", "lastname"),
}
_FURTHER_HEADER = re.compile(r'{"ImportId"|Start Date$|Open-Ended Response$')
_ONLY_IN_SURVEYS = {"responseid", "respondentid", "recordeddate", "durationinseconds"}
_REDCAP_ROWS = {"redcap_event_name", "redcap_repeat_instance", "event_name", "repeat_instance"}

log = logging.getLogger(__name__)


def without_survey_parts(sheet: Sheet) -> Sheet:
    """Drops the further header rows, and the columns about the response rather than the person."""
    rows = sheet.rows
    names = {name: "".join(filter(str.isalnum, sheet.headings[name].lower())) for name in rows}
    headers = [
        line for line, cells in rows[:2].iterrows() if any(map(_FURTHER_HEADER.match, cells))
    ]
    # A study starts on a day; a response starts at a time.
    starts = [rows[name] for name in rows if names[name] == "startdate"]
    is_timed = any(cells.str.contains(r":(?:0[1-9]|[1-5]\d)").any() for cells in starts)
    is_named = "StartDate" in sheet.headings.values() or _ONLY_IN_SURVEYS & set(names.values())
    if not (headers or is_timed or is_named):
        return sheet
    dropped = [
        name for name in rows if names[name] in _RESPONSE_COLUMNS and name != "participant_id"
    ]
    if dropped:
        log.warning(
            f"{sheet.name} looks like a survey's export, so these are left out: "
            f"{_listed(sheet, dropped)}. The study's own dates go in study_start and study_end."
        )
    return replace(sheet, rows=rows.drop(index=headers, columns=dropped))


def without_repeated_measures(sheet: Sheet, own: list[str]) -> Sheet:
    """REDCap gives a row for each event. Of the `own` columns, keeps those that never vary."""
    if not _REDCAP_ROWS & set(sheet.rows):
        return sheet
    values = sheet.rows[own].replace("", pd.NA).groupby(sheet.rows["participant_id"]).nunique()
    if varying := [name for name in own if (values[name] > 1).any()]:
        log.warning(
            f"{sheet.name}: these differ between a participant's events, and are left out: "
            f"{_listed(sheet, varying)}. `egolake sql --with` can join them."
        )
    return replace(sheet, rows=sheet.rows.drop(columns=varying))


def _listed(sheet: Sheet, names: list[str]) -> str:
    return ", ".join(sheet.headings[name] for name in names)
