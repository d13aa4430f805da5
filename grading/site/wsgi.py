import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from grading.site.collector import calm_collector

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "grading.site.settings")
application = get_wsgi_application()
get_resolver().check()  # Imports every view once, before the server forks.
calm_collector()
