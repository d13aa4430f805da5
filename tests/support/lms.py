"""An LMS on loopback. Every message that it signs or checks goes through `lti1p3platform`."""

import html
import json
import threading
from functools import cache
from urllib.parse import urlencode

from flask import Flask, redirect, request
from jwcrypto.jwk import JWK
from lti1p3platform.exceptions import LineItemNotFoundException
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService
from werkzeug.serving import make_server

_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, TEACHER = [f"{_ROLE}#Learner"], [f"{_ROLE}#Instructor"]
ASSISTANT = [*TEACHER, f"{_ROLE}/Instructor#TeachingAssistant"]


@cache
def key_pair(name):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(True, None).decode(), key.export_to_pem().decode()


class _Request(Request):
    def build_metadata(self, given):
        sent = {"form_data": given.form.to_dict(), "json": given.get_json(True, True)}
        return {"method": given.method, "headers": given.headers, **sent} | {
            "get_data": given.args.to_dict()
        }


class _Platform(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class _Grades(AssignmentsGradesService):
    update_lineitem = delete_lineitem = get_results = find_lineitem = None

    def find_lineitems(self):
        return {"content": list(self.lms.line_items.values()), "has_next": False}

    def create_lineitem(self, item):
        return self.lms.add_line_item(item)

    def update_score(self, item, score):
        if item not in self.lms.line_items:
            raise LineItemNotFoundException
        self.lms.scores.append((item, score))
        return UpdateScoreStatus.SUCCESS


class _Members(NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context("course-7", "CS 7", "Agents 101")

    def get_member_data_page(self, limit, page=1):
        self.request.get_data["page"] = page = int(page)
        people = list(self.lms.people.values())
        return {"content": people[2 * page - 2 : 2 * page], "has_next": len(people) > 2 * page}


class Lms:
    def __init__(self, tool_url):
        self.people, self.line_items, self.scores, self.links = {}, {}, [], []
        self.is_down, self.hang, self._made = False, None, 0
        app = Flask(__name__)
        app.before_request(self._fail)
        for rule, view in {
            "/keys": lambda: self.platform.get_jwks(),
            "/token": lambda: dict(self.platform.get_access_token(request.form.to_dict())),
            "/open": lambda: redirect(self.login_url(**request.args)),
            "/frame": self._frame,
            "/authorize": self._authorize,
            "/links": self._add_link,
            "/members": self._members,
            "/items": self._items,
            "/items/<item>/scores": self._score,
        }.items():
            app.add_url_rule(rule, rule, view, methods=["GET", "POST"])
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        # To a browser this is another site than 127.0.0.1, as a real LMS is.
        self.url = f"http://localhost:{self._server.port}"
        self.registration = own = Registration().set_iss(self.url).set_client_id("thrice")
        own.set_deployment_id("deployment-1").set_oidc_login_url(f"{tool_url}/lti/login/")
        own.set_launch_url(f"{tool_url}/lti/launch/").set_tool_key_set_url(f"{tool_url}/lti/keys/")
        own.set_deeplink_launch_url(f"{tool_url}/lti/choose/")
        own.set_platform_private_key(key_pair("own")[0]).set_platform_public_key(key_pair("own")[1])
        self.settings = {"name": "Sample LMS", "issuer": self.url, "client_id": "thrice"}
        self.settings |= {"deployments": "deployment-1", "login_url": f"{self.url}/authorize"}
        self.settings |= {"token_url": f"{self.url}/token", "keys_url": f"{self.url}/keys"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    @property
    def platform(self):
        return _Platform(registration=self.registration)

    def enrol(self, subject, roles=LEARNER, **details):
        known = {"name": f"{subject.title()} Sample", "email": f"{subject}@example.edu"}
        self.people[subject] = {"user_id": subject, "roles": roles, **known, **details}

    def add_line_item(self, item):
        self._made += 1
        self.line_items[str(self._made)] = item | {"id": f"{self.url}/items/{self._made}?type=1"}
        return self.line_items[str(self._made)]

    def gradebook(self):
        """The latest score of each person, in each line item that there is."""
        book = {item: {} for item in self.line_items}
        for item, score in self.scores:
            shown = "scoreGiven" in score and (score["scoreGiven"], score["scoreMaximum"])
            book.get(item, {})[score["userId"]] = shown or None
        return list(book.values())

    def login_url(self, who, **how):
        login = _Login(None, self.platform)
        login.set_lti_message_hint(json.dumps(how))
        return (login.set_deeplinking_launch_url() if "choose" in how else login).initiate_login(
            who
        )

    def _fail(self):
        if self.hang:
            self.hang.wait(10)
        return ("Down for maintenance", 503) if self.is_down else None

    def _frame(self):
        source = html.escape(f"/open?{urlencode(request.args)}")
        return f'<iframe title="Tool" width="900" height="600" src="{source}">'

    def _authorize(self):
        how, who = json.loads(request.args["lti_message_hint"]), request.args["login_hint"]
        launch, person = _Launch(_Request(request), self.platform), self.people[who]
        launch.set_user_data(who, person["roles"], person["name"], person["email"])
        launch.set_launch_context_claim(how.get("course", "course-7"), context_title="Agents 101")
        link = self.links[int(how["link"])] if "link" in how else {}
        launch.set_resource_link_claim(f"link-{how.get('link')}")
        launch.set_custom_parameters_claim(link.get("custom", {}))
        launch.set_ags(f"{self.url}/items", link.get("lineItem", {}).get("id"))
        launch.set_nrps(f"{self.url}/members?limit=2")
        launch.set_id_token_expiration(how.get("lasts", 300))
        launch.set_extra_claims(how.get("claims", {}))
        if "choose" in how:
            launch.set_dl(f"{self.url}/links", extra_data="ours")
        form = launch.lti_launch()
        return (
            f'<form method="post" action="{form["launch_url"]}">'
            + "".join(f'<input name="{one}" value="{form[one]}">' for one in ("state", "id_token"))
            + "</form><script>document.forms[0].submit()</script>"
        )

    def _add_link(self):
        (link,) = self.platform.validate_deeplinking_resp(request.form.to_dict())
        if "lineItem" in link:
            link["lineItem"] = self.add_line_item(link["lineItem"])
        self.links.append(link)
        return f"<main>Added {html.escape(link['title'])}</main>"

    def _members(self):
        service = _Members(_Request(request), self.platform, f"{self.url}/members")
        service.lms = self
        answer = service.handle_resp(service.handle_get_members)
        following = answer.result.pop("next", None)
        return (
            answer.result,
            answer.code,
            {"Link": generate_next_link(following)} if following else {},
        )

    def _grades(self):
        service = _Grades(_Request(request), self.platform, f"{self.url}/items")
        service.lms = self
        return service

    def _items(self):
        service = self._grades()
        if request.method == "POST":
            return service.handle_resp(service.handle_create_lineitem).result, 201
        return service.handle_resp(service.handle_get_lineitems).result["content"]

    def _score(self, item):
        service = self._grades()
        return "", service.handle_resp(service.handle_update_score, line_item_id=item).code
