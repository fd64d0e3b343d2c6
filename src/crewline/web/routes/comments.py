"""Comments on lines, sent together."""

from crewline.web.site import Routes

ROUTES = Routes()
