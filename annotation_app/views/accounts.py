from django.contrib import messages
from django.contrib.auth import views as auth
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy

from annotation_app.domain import accounts, demo
from annotation_app.models import User
from annotation_app.views.access import SignedIn, admins, anyone, leads_and_admins
from annotation_app.views.feedback import showing_refusal

HOME = reverse_lazy("studies")

sign_in = anyone(
    auth.LoginView.as_view(
        template_name="accounts/sign_in.html",
        extra_context={"guests": demo.guest_links},
        redirect_authenticated_user=True,
    )
)
sign_out = anyone(auth.LogoutView.as_view())
choose_password = anyone(
    auth.PasswordResetConfirmView.as_view(
        template_name="accounts/choose_password.html",
        post_reset_login=True,
        post_reset_login_backend="django.contrib.auth.backends.ModelBackend",
        success_url=HOME,
    )
)
change_password = leads_and_admins(
    auth.PasswordChangeView.as_view(template_name="accounts/change_password.html", success_url=HOME)
)


@admins
def manage(request: SignedIn) -> HttpResponse:
    linked = None
    if request.method == "POST":
        with showing_refusal(request):
            linked = _act(request)
            if not linked:
                return redirect("accounts")
    everyone = User.objects.annotate(study_count=Count("studies")).order_by("username")
    link = accounts.password_link(linked) if linked else ""
    return render(request, "accounts/manage.html", {"accounts": everyone, "linked": linked, "link": link})


def _act(request: SignedIn) -> User | None:
    """Carry out the button that was pressed, and return the account to show a link for, if any."""
    action, username = request.POST.get("action"), request.POST.get("username", "")
    if action == "create":
        return accounts.create_account(username, admin="admin" in request.POST)
    user = get_object_or_404(User, username=username.replace("\0", ""))
    if action == "link":
        return user
    if action in ("trust", "distrust"):
        accounts.allow_spending(request.user, user, action == "trust")
        return None
    admin = {"promote": True, "demote": False}.get(str(action), user.is_superuser)
    active = {"enable": True, "disable": False}.get(str(action), user.is_active)
    accounts.change_account(request.user, user, admin=admin, active=active)
    messages.success(request, f"Saved {user.username}.")
    return None
