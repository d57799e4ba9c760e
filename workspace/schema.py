"""What the OpenAPI description holds."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension


def keep_researchers_endpoints(endpoints: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    return [endpoint for endpoint in endpoints if endpoint[0].startswith("/api/")]


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = "workspace.tokens.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
