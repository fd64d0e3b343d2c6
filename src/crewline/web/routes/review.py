"""The review of a run or a task."""

from crewline.web.site import Routes

ROUTES = Routes()
