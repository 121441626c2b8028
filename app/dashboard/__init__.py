"""The dashboard: a page of plain ES modules, and the views of runs and of the store that it reads."""

from fastapi import APIRouter

from . import curation_routes, data_routes, page, recipe_form, review_routes, runs, uploads

# These routes serve our own page, and are no part of the API.
router = APIRouter(include_in_schema=False)
for part in (page, runs, data_routes, recipe_form, curation_routes, review_routes, uploads):
    router.include_router(part.router)
