"""Player tokens: JSON Web Tokens, signed with the admin key, that a game may hand to a player."""

import time

import jwt
from pydantic import BaseModel, Field, SecretStr, ValidationError

from mindgate.errors import ConflictError, InvalidInputError, UnauthorizedError
from mindgate.files import describe_problems
from mindgate.gateway.access import MIN_KEY_CHARACTERS
from mindgate.turn import Id, IdList, Incoming

_ALGORITHM = "HS256"
_AUDIENCE = "mindgate"
_MAX_CHARACTERS = 8000  # common proxies refuse a longer header
_DAY_S = 24 * 3600


class Grant(BaseModel):
    """What a token says of its player."""

    user_id: Id = Field(min_length=1, description="Required. The player.")
    user_name: Id = Field("", description="Their name in groups. Unset, their `user_id`.")
    world_id: Id = Field("", description="The one world that they may use. Unset, any.")
    groups: IdList = Field([], description="The groups that they belong to.")
    unlocked: IdList = Field([], description="The tags of secret lore that they may unlock.")
    plays_alone: bool = Field(
        False, description="They may send what is the game's: `game_time`, a `character_line`."
    )


class TokenRequest(Grant, Incoming):
    expires_in_s: int = Field(3600, ge=1, le=30 * _DAY_S, description="Unset, an hour.")


class PlayerToken(BaseModel):
    token: str = Field(description="Send it as `Authorization: Bearer <token>`.")
    expires_in_s: int


class ExpiredTokenError(UnauthorizedError):
    code = "token_expired"


def issue(request: TokenRequest, admin_key: SecretStr) -> PlayerToken:
    key = admin_key.get_secret_value()
    if len(key) < MIN_KEY_CHARACTERS:  # a token's holder can try keys against it at leisure
        raise ConflictError(
            f"Tokens are signed with admin_key, which needs at least {MIN_KEY_CHARACTERS} "
            "characters. Set MINDGATE_ADMIN_KEY, here and for the gateway."
        )
    claims = request.model_dump(exclude={"user_id", "expires_in_s"}, exclude_defaults=True)
    expiry = int(time.time()) + request.expires_in_s
    claims |= {"aud": _AUDIENCE, "sub": request.user_id, "exp": expiry}
    token = jwt.encode(claims, key, _ALGORITHM)
    if len(token) > _MAX_CHARACTERS:
        raise InvalidInputError(
            f"The token would be over {_MAX_CHARACTERS:,} characters. Name fewer groups or tags."
        )
    return PlayerToken(token=token, expires_in_s=request.expires_in_s)


def read(token: str, admin_key: SecretStr) -> Grant:
    key = admin_key.get_secret_value()
    try:
        if len(key) < MIN_KEY_CHARACTERS or len(token) > _MAX_CHARACTERS:
            raise jwt.DecodeError
        claims = jwt.decode(
            token,
            key,
            [_ALGORITHM],
            audience=_AUDIENCE,
            # The clock of the server that issued it may be ahead of ours.
            options={"require": ["exp", "sub"], "verify_iat": False},
        )
        return Grant.model_validate(claims | {"user_id": claims["sub"]})
    except jwt.ExpiredSignatureError:
        raise ExpiredTokenError("The token has expired. Ask the game for a new one.") from None
    except ValidationError as error:
        raise UnauthorizedError(
            f"The token's claims: {describe_problems(error.errors())}"
        ) from None
    except jwt.PyJWTError:
        raise UnauthorizedError(
            "That is neither the admin key nor a token that it signed. Check it. A token needs "
            f'{_ALGORITHM}, "aud": "{_AUDIENCE}", "exp", and the user_id as text in "sub".'
        ) from None
