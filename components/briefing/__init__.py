"""The briefing as exhibits, from which the page, the meeting and every report are drawn."""
