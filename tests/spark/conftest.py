import pytest


@pytest.fixture(params=["spark35", pytest.param("spark41", marks=pytest.mark.long)])
def spark(request):
    return request.getfixturevalue(request.param)
