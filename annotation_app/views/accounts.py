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
    offer = {}
    if request.method == "POST":
        with showing_refusal(request):
            if not (linked := _act(request)):
                return redirect("accounts")
            offer = {"linked": linked, "link": accounts.issue_password_link(request.user, linked)}
    everyone = User.objects.annotate(study_count=Count("studies")).order_by("username")
    return render(request, "accounts/manage.html", {"accounts": everyone, **offer})


def _act(request: SignedIn) -> User | None:
    """Carry out the button that was pressed, and return the account to show a link for, if any."""
    by, action, username = request.user, request.POST.get("action"), request.POST.get("username", "")
    if action == "create":
        return accounts.create_account(username, admin="admin" in request.POST, by=by)
    user = get_object_or_404(User, username=username.replace("\0", ""))
    match action:
        case "link":
            return user
        case "trust" | "distrust":
            accounts.allow_spending(by, user, action == "trust")
        case "promote" | "demote":
            accounts.change_account(by, user, admin=action == "promote")
        case "enable" | "disable":
            accounts.change_account(by, user, active=action == "enable")
    messages.success(request, f"Saved {user.username}.")
    return None
